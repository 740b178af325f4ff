package linkfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/rules/linkfile"
)

func TestFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	var errs []error
	for _, name := range []string{"l/b.yml", "l/a/C.YAML", "l/notes.txt", "l/.draft.yaml", "l/.git/d.yaml", "bare/notes.txt"} {
		errs = append(errs, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, nil, 0o600))
	}
	err := errors.Join(
		append(errs, os.Symlink("..", "l/a/loop"), os.Symlink("b.yml", "l/twin.yaml"), os.Symlink("gone", "l/dangling"))...)
	if err != nil {
		t.Fatal(err)
	}

	names, err := linkfile.Files([]string{"l", "l/b.yml", "l/notes.txt"})
	if want := []string{"l/a/C.YAML", "l/b.yml", "l/notes.txt"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("got %q, %v; want %q", names, err, want)
	}
	for path, want := range map[string]string{"bare": "no link files", "absent.yaml": "absent.yaml: no such file"} {
		if _, err := linkfile.Files([]string{path}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
