package export_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/export"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// links yields some links, and then the error if there is one.
func links(count int, err error) export.Links {
	return func(yield func(api.Link, error) bool) {
		for i := range count {
			if !yield(api.Link{Meta: api.Meta{ID: api.ID{Slug: fmt.Sprint("l", i)}}, Spec: []byte(`{"to":"/a"}`)}, nil) {
				return
			}
		}
		if err != nil {
			yield(api.Link{}, err)
		}
	}
}

func TestAFolderHoldsEveryLink(t *testing.T) {
	for count, wantFiles := range map[int]int{0: 1, 5000: 1, 5001: 2} {
		folder := t.TempDir()
		written, err := export.ToFolder(folder, links(count, nil))
		if err != nil {
			t.Fatal(err)
		}
		set, err := linkfile.Load(folder)
		if err != nil {
			t.Fatal(err)
		}
		if files, _ := os.ReadDir(folder); written != count || len(set.Entries) != count || len(files) != wantFiles {
			t.Errorf("of %d links, %d were written and %d read, in %d files", count, written, len(set.Entries), len(files))
		}
	}
}

func TestAFailedExportLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	cut := errors.New("cut off")
	_, err := export.ToFolder(folder, links(5001, cut))
	if files, _ := os.ReadDir(folder); !errors.Is(err, cut) || len(files) > 0 {
		t.Errorf("got the error %v and the files %v", err, files)
	}
}
