package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnout-edge/turnout/origin/api"
)

const (
	// maxBytes is the most that an origin takes in one request.
	maxBytes = 2 << 30
	// headBytes is how much of a file is searched for the header's key.
	headBytes = 1024
)

// CopyBackup copies a backup from the origin, and returns the number of its links. It
// fails unless the backup arrives whole.
func CopyBackup(w io.Writer, from io.Reader) (int, error) {
	lines := bufio.NewScanner(io.TeeReader(from, w))
	lines.Buffer(make([]byte, 64<<10), maxBytes-1)
	var last []byte
	for lines.Scan() {
		last = append(last[:0], lines.Bytes()...)
	}
	if err := lines.Err(); err != nil {
		return 0, fmt.Errorf("the backup is not whole: %w", err)
	}
	var line api.BackupLine
	if json.Unmarshal(last, &line) != nil || line.End == nil {
		return 0, errors.New("the backup is not whole: the origin stopped before its last line; see the origin's log")
	}
	return line.End.Links, nil
}

// SaveBackup is CopyBackup to a file. An older backup there is replaced only by a whole
// one, and any other file is left alone. Unless forced, an empty backup does not replace one with links.
func SaveBackup(path string, from io.Reader, force bool) (int, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !IsBackup(path)) {
		return 0, fmt.Errorf("%s exists and is not a backup, so it is left as it is; name a new file", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	links, err := CopyBackup(file, from)
	if err == nil && links == 0 && !force && hasLinks(path) {
		err = fmt.Errorf("the origin has no links, and %s has some, so it is left as it is; "+
			"check the origin's --db, or give --force", path)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return 0, errors.Join(err, os.Remove(file.Name()))
	}
	return links, nil
}

// hasLinks reports whether a backup has a link. They come right after its first line.
func hasLinks(path string) bool {
	file, err := os.Open(path) //nolint:gosec // the user names the file
	if err != nil {
		return false
	}
	defer file.Close()
	text, err := open(file)
	if err != nil {
		return false
	}
	var header, second api.BackupLine
	lines := json.NewDecoder(text)
	return lines.Decode(&header) != nil || lines.Decode(&second) != nil || second.Link != nil // a damaged one may
}

// ReadBackup returns a backup as UTF-8, which a shell on Windows may have saved as UTF-16.
// name is for messages.
func ReadBackup(name string, from io.Reader) ([]byte, error) {
	tooLarge := fmt.Errorf("%s: a backup is less than 2 GiB; back up one --domain at a time", name)
	if file, ok := from.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() >= maxBytes {
			return nil, tooLarge
		}
	}
	text, err := open(from)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	data, err := io.ReadAll(io.LimitReader(text, maxBytes))
	if err == nil && int64(len(data)) == maxBytes {
		err = tooLarge
	}
	return data, err
}

// IsBackup reports whether a path is a plain file that begins as a backup does.
func IsBackup(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path) //nolint:gosec // the user names the file
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = open(file)
	return err == nil
}

func open(from io.Reader) (io.Reader, error) {
	text := bufio.NewReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)))
	head, err := text.Peek(headBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case !bytes.Contains(head, []byte(`"turnout_backup"`)):
		return nil, errors.New("this is not a backup from turnout export --backup, or has lost its first line; " +
			"a link file is applied without --restore")
	}
	return text, nil
}
