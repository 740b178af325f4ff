// Package linkpath turns PATH arguments into the link files that they name.
package linkpath

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Listing is what some PATH arguments cover.
type Listing struct {
	// Files are in a fixed order, and each is listed once.
	Files []string

	seen map[string]bool
}

// List returns the named files, and the *.yaml and *.yml files under the named
// folders. Hidden entries are skipped, and symbolic links followed. After an
// error, the Listing holds what could be found.
func List(paths []string) (Listing, error) {
	l := Listing{seen: map[string]bool{}}
	var errs []error
	for _, path := range paths {
		errs = append(errs, l.add(path, true))
	}
	if err := errors.Join(errs...); err != nil || len(l.Files) > 0 {
		return l, err
	}
	return l, fmt.Errorf("no link files (*.yaml, *.yml) in %s", strings.Join(paths, ", "))
}

func (l *Listing) add(path string, named bool) error {
	extension := strings.ToLower(filepath.Ext(path))
	wanted := named || extension == ".yaml" || extension == ".yml"
	info, err := os.Stat(path)
	switch {
	case err != nil && wanted:
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case err != nil || !info.IsDir() && !wanted || !l.first(path):
		return nil //nolint:nilerr // a dangling link to something else is no fault of the link files
	case !info.IsDir():
		l.Files = append(l.Files, path)
		return nil
	}
	entries, err := os.ReadDir(path)
	errs := []error{err}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			errs = append(errs, l.add(filepath.Join(path, entry.Name()), false))
		}
	}
	return errors.Join(errs...)
}

// first reports whether path leads somewhere new, which also ends link loops.
func (l *Listing) first(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	seen := l.seen[path]
	l.seen[path] = true
	return !seen
}
