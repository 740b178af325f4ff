// Package clicklog reads the files that the file sink writes.
package clicklog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/turnout-edge/turnout/clicks"
)

// maxLine is well past the longest click, whose destination may be 8 KiB.
const maxLine = 256 << 10

// Read streams the clicks in plain or gzipped files; "-" is standard input.
// The Event is reused between calls. Lines that are no click count as skipped.
func Read(paths []string, visit func(*clicks.Event)) (skipped int, err error) {
	for _, path := range paths {
		n, err := readFile(path, visit)
		if skipped += n; err != nil {
			return skipped, err
		}
	}
	return skipped, nil
}

func readFile(path string, visit func(*clicks.Event)) (skipped int, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil { //nolint:gosec // the user names the file
			return 0, err
		}
		defer file.Close()
	}
	in := bufio.NewReaderSize(file, maxLine)
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", path, err)
		}
		in = bufio.NewReaderSize(unzipped, maxLine)
	}
	var event clicks.Event
	for {
		line, err := in.ReadSlice('\n')
		for errors.Is(err, bufio.ErrBufferFull) {
			line = []byte("too long")
			_, err = in.ReadSlice('\n')
		}
		if event = (clicks.Event{}); json.Unmarshal(line, &event) == nil && !event.Time.IsZero() {
			visit(&event)
		} else if len(bytes.TrimSpace(line)) > 0 {
			skipped++
		}
		if errors.Is(err, io.EOF) {
			return skipped, nil
		} else if err != nil {
			return skipped, fmt.Errorf("%s: %w", path, err)
		}
	}
}
