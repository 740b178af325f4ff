package linkfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/watch"
)

// listing is what some PATH arguments cover.
type listing struct {
	// files are in a fixed order, and each is listed once.
	files []string
	seen  map[string]bool
}

// Files returns the named files, and the *.yaml and *.yml files under the named
// folders. There, hidden entries, pipes and devices are skipped, and symbolic
// links followed. After an error, it returns what could be found.
func Files(paths []string) ([]string, error) {
	l := listing{seen: map[string]bool{}}
	var errs []error
	for _, path := range paths {
		errs = append(errs, l.addNamed(path))
	}
	if err := errors.Join(errs...); err != nil || len(l.files) > 0 {
		return l.files, err
	}
	return l.files, fmt.Errorf("no link files (*.yaml, *.yml) in %s", strings.Join(paths, ", "))
}

func isLinkFile(name string) bool {
	extension := filepath.Ext(name)
	return strings.EqualFold(extension, ".yaml") || strings.EqualFold(extension, ".yml")
}

// addNamed adds a PATH argument, which may be a pipe such as /dev/stdin.
func (l *listing) addNamed(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if info.IsDir() {
		return l.addFolder(path, realPath(path))
	}
	l.addFile(path, realPath(path))
	return nil
}

// addFound adds an entry of a folder that is not itself a plain file.
func (l *listing) addFound(path string) error {
	info, err := os.Stat(path)
	wanted := isLinkFile(path)
	switch {
	case err != nil && wanted: // a dangling link to something else is no fault of the link files
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case err == nil && info.IsDir():
		return l.addFolder(path, realPath(path))
	case wanted && info.Mode().IsRegular():
		l.addFile(path, realPath(path))
	}
	return nil
}

func (l *listing) addFolder(path, resolved string) error {
	if !l.first(resolved) {
		return nil
	}
	entries, err := os.ReadDir(path)
	errs := []error{err}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case !entry.Type().IsRegular():
			errs = append(errs, l.addFound(filepath.Join(path, name)))
		case isLinkFile(name):
			// A server lists twice a second, so a plain file costs no system call.
			l.addFile(filepath.Join(path, name), filepath.Join(resolved, name))
		}
	}
	return errors.Join(errs...)
}

func (l *listing) addFile(path, resolved string) {
	if l.first(resolved) {
		l.files = append(l.files, path)
	}
}

// first reports whether a resolved path is new, which also ends link loops.
func (l *listing) first(resolved string) bool {
	seen := l.seen[resolved]
	l.seen[resolved] = true
	return !seen
}

func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}

// Watch returns a watcher of the link files that the paths cover, new ones included.
func Watch(paths []string) *watch.Watcher {
	return watch.New(func() []string {
		files, _ := Files(paths) // whoever loads them reports the error
		return files
	})
}
