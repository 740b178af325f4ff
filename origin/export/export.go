// Package export writes an origin's links as link files.
package export

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/linkwriter"
)

const (
	// linksPerFile keeps an exported file well under the size that can be loaded.
	linksPerFile = 5000
	// unfinished ends a file's name until the export is whole. Otherwise, applying
	// an interrupted export with --prune would delete the links that it lacks.
	unfinished = ".unfinished"
)

// Links yields stored links, and ends after the first error.
type Links = iter.Seq2[api.Link, error]

// Write writes one link file, or nothing if the links cannot all be read.
func Write(w io.Writer, links Links) error {
	var all []linkwriter.Link
	for stored, err := range links {
		if err != nil {
			return err
		}
		link, err := parse(stored)
		if err != nil {
			return err
		}
		all = append(all, link)
	}
	return linkwriter.Write(w, all)
}

// ToFolder writes link files into a new or empty folder, and returns the number
// of links. It holds one file's links at a time, and leaves no file after an error.
func ToFolder(path string, links Links) (int, error) {
	if entries, _ := os.ReadDir(path); len(entries) > 0 {
		return 0, fmt.Errorf("%s is not empty; export into a new folder, so that no old file stays among the new", path)
	}
	f := &folder{path: path}
	if err := f.fill(links); err != nil {
		for _, name := range f.files {
			err = errors.Join(err, os.Remove(name))
		}
		return 0, err
	}
	for _, name := range f.files {
		if err := os.Rename(name, strings.TrimSuffix(name, unfinished)); err != nil {
			return 0, err
		}
	}
	return f.links, nil
}

// folder is an export in progress.
type folder struct {
	path  string
	files []string
	links int
}

func (f *folder) fill(links Links) error {
	var batch []linkwriter.Link
	for stored, err := range links {
		if err != nil {
			return err
		}
		if len(batch) == linksPerFile {
			if err := f.write(batch); err != nil {
				return err
			}
			batch = nil
		}
		link, err := parse(stored)
		if err != nil {
			return err
		}
		batch = append(batch, link)
	}
	return f.write(batch)
}

func (f *folder) write(links []linkwriter.Link) error {
	if err := os.MkdirAll(f.path, 0o755); err != nil { //nolint:gosec // link files are source code
		return err
	}
	name := filepath.Join(f.path, fmt.Sprintf("links-%04d.yaml", len(f.files)+1)) + unfinished
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // not a secret
	if err != nil {
		return err
	}
	f.files = append(f.files, name)
	f.links += len(links)
	return errors.Join(linkwriter.Write(file, links), file.Close())
}

func parse(stored api.Link) (linkwriter.Link, error) {
	spec, err := linkfile.ParseLink(stored.Spec)
	if err != nil {
		return linkwriter.Link{}, fmt.Errorf("%s: %w", stored.ID, err)
	}
	return linkwriter.Link{Domain: stored.Domain, Slug: stored.Slug, Spec: spec}, nil
}
