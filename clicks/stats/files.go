package stats

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clicklog"
)

// fromFiles answers a query from click files.
func fromFiles(paths []string, q *Query) (*Report, error) {
	links := newLinkFilter(q.Links)
	globs := len(links.globs)
	if globs == 0 {
		return readFiles(paths, nil, newTally(q, links))
	}
	// A glob may turn out to be a link's own name. The clicks must then be counted again, so pipes are saved.
	var copies map[string]string
	if slices.ContainsFunc(paths, isPipe) {
		folder, err := os.MkdirTemp("", "turnout-stats-")
		if err != nil {
			return nil, fmt.Errorf("a --link with a * needs a copy of piped clicks; name a folder in TMPDIR: %w", err)
		}
		defer os.RemoveAll(folder)
		if copies, err = copyPipes(paths, folder); err != nil {
			return nil, err
		}
	}
	report, err := readFiles(paths, copies, newTally(q, links))
	if err != nil || len(links.globs) == globs {
		return report, err
	}
	return readFiles(paths, copies, newTally(q, links))
}

// readFiles reads a path's copy in its place, if it has one.
func readFiles(paths []string, copies map[string]string, t *tally) (*Report, error) {
	count := t.counter()
	skipped := 0
	firstSkipped := ""
	for _, path := range paths {
		read := 0
		unread, err := clicklog.ReadFile(cmp.Or(copies[path], path), func(e *clicks.Event) {
			read++
			count(e)
		})
		if err != nil {
			return nil, err
		}
		if unread.Lines == 0 {
			continue
		}
		// The reason may quote the line.
		reason := path + ", " + escapeControls(unread.First.Error())
		if read == 0 {
			return nil, fmt.Errorf("%s; a click file has one JSON object a line, as serve writes them", reason)
		}
		skipped += unread.Lines
		firstSkipped = cmp.Or(firstSkipped, reason)
	}
	report := t.report()
	report.Skipped = skipped
	report.FirstSkipped = firstSkipped
	return report, nil
}

// copyPipes saves what can be read only once, and returns the copies by path.
func copyPipes(paths []string, folder string) (map[string]string, error) {
	copies := map[string]string{}
	for i, path := range paths {
		if !isPipe(path) || copies[path] != "" {
			continue
		}
		copies[path] = filepath.Join(folder, strconv.Itoa(i))
		if err := copyPipe(path, copies[path]); err != nil {
			return nil, err
		}
	}
	return copies, nil
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && info.Mode()&os.ModeNamedPipe != 0
}

func copyPipe(path, target string) (err error) {
	in := os.Stdin
	if path != "-" {
		if in, err = os.Open(path); err != nil { //nolint:gosec // the user names the file
			return err
		}
		defer in.Close()
	}
	out, err := os.Create(target) //nolint:gosec // in our own folder
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
