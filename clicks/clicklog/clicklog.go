// Package clicklog reads the files that the file sink writes.
package clicklog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnout-edge/turnout/clicks"
)

// Read streams the clicks in plain or gzipped files; "-" is standard input.
// The Event is reused between calls. Lines that are no click count as skipped.
func Read(paths []string, visit func(*clicks.Event)) (skipped int, err error) {
	for _, path := range paths {
		n, err := ReadFile(path, visit)
		skipped += n.Lines
		if err != nil {
			return skipped, err
		}
	}
	return skipped, nil
}

// Skipped is the lines of a file that were no clicks.
type Skipped struct {
	Lines int
	// First says where the first of them is, and what is wrong with it.
	First error
}

// ReadFile is Read for one file.
func ReadFile(path string, visit func(*clicks.Event)) (skipped Skipped, err error) {
	return readUntil(path, func(e *clicks.Event) bool {
		visit(e)
		return true
	})
}

// readUntil stops once visit returns false.
func readUntil(path string, visit func(*clicks.Event) bool) (skipped Skipped, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil { //nolint:gosec // the user names the file
			return skipped, err
		}
		defer file.Close()
	}
	text, err := unzipped(bufio.NewReaderSize(file, maxLine))
	if err == nil {
		skipped, err = readAhead(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), visit)
	}
	if _, named := errors.AsType[*os.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return skipped, err
}

func unzipped(in *bufio.Reader) (io.Reader, error) {
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" { // a failure comes again with the next read
		return gzip.NewReader(in)
	}
	return in, nil
}

// readAhead parses on one core while visit counts on another.
func readAhead(text io.Reader, visit func(*clicks.Event) bool) (skipped Skipped, err error) {
	const batchSize = 128
	full := make(chan []clicks.Event, 1)
	// With three batches, one is being filled, one waits and one is being visited.
	var batches [3][batchSize]clicks.Event
	var stopped atomic.Bool
	go func() {
		defer close(full)
		turn, batch := 0, batches[0][:0]
		skipped, err = readLines(text, func(e *clicks.Event) bool {
			if batch = append(batch, *e); len(batch) == batchSize {
				full <- batch
				turn++
				batch = batches[turn%len(batches)][:0]
			}
			return !stopped.Load()
		})
		full <- batch
	}()
	for batch := range full {
		for i := 0; i < len(batch) && !stopped.Load(); i++ {
			if !visit(&batch[i]) {
				stopped.Store(true)
			}
		}
	}
	return skipped, err
}

func readLines(text io.Reader, visit func(*clicks.Event) bool) (skipped Skipped, err error) {
	in := bufio.NewReaderSize(text, maxLine)
	var event clicks.Event
	for number := 1; err == nil; number++ {
		var line []byte
		var fault error
		// A line longer than the buffer comes in pieces. Skip to its end.
		for line, err = in.ReadSlice('\n'); errors.Is(err, bufio.ErrBufferFull); line, err = in.ReadSlice('\n') {
			fault = errTooLong
		}
		if fault == nil && len(bytes.TrimSpace(line)) > 0 {
			fault = Parse(line, &event)
			if fault == nil && !visit(&event) {
				return skipped, nil
			}
		}
		if fault == nil {
			continue
		}
		skipped.Lines++
		if skipped.First == nil {
			skipped.First = fmt.Errorf("line %d: %w", number, fault)
		}
	}
	if errors.Is(err, io.EOF) {
		return skipped, nil
	}
	return skipped, err
}
