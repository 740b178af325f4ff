// Package sqlitefile is what every SQLite database of Turnout needs of its file.
package sqlitefile

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Ensure creates a missing file for its owner alone, since it may hold password hashes or keys.
// SQLite gives its own files the same mode. The path that it returns has no symbolic
// links, so that all processes agree on the names of the files beside it.
func Ensure(path string) (resolved string, created bool, err error) {
	// An existing file is not opened: closing it would drop this process's locks on it.
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return "", false, errors.New("it is a folder; name a file in it")
	}
	if err == nil && info.Mode().Perm()&0o007 != 0 { // as a copy has, unless its maker took care
		_ = os.Chmod(path, info.Mode().Perm()&^0o077) // only its owner can, and otherwise chose the mode
	}
	if created = errors.Is(err, fs.ErrNotExist); created {
		err = touch(path)
	}
	if err != nil {
		return "", false, err
	}
	resolved, err = filepath.EvalSymlinks(path)
	return resolved, created, err
}

// touch does not truncate, since another process may have just created the file.
func touch(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600) //nolint:gosec // the user names the file
	if err != nil {
		return err
	}
	return file.Close()
}

// DataSource is what the driver opens. It waits for another process's write for as long as
// a request may take, or until the caller's context ends.
func DataSource(path, settings string) string {
	absolute := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	address := url.URL{Scheme: "file", Path: absolute, RawQuery: "mode=rw&_busy_timeout=900000&" + settings}
	return address.String()
}

// PathOf returns the file that a URL names.
func PathOf(address string) (string, error) {
	path := strings.TrimPrefix(strings.TrimPrefix(address, Scheme), "//")
	if path == "" || path == ":memory:" || strings.Contains(path, "?") {
		return "", ErrBadURL
	}
	return filepath.Abs(path)
}

// Scheme begins the URL of a database of this kind.
const Scheme = "sqlite:"

// ErrBadURL says that the URL does not name a file.
var ErrBadURL = errors.New("write sqlite:PATH, such as sqlite:turnout.db; it names a file, and takes no options")
