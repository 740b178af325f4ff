package linkfile

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/turnout-edge/turnout/internal/base/watch"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

// Reloader loads the same paths again and again, for a server. It parses only the
// files whose text has changed, and still checks all the files against each other.
// Do not change its fields after the first load. It is not safe for concurrent use.
type Reloader struct {
	Paths []string
	// Compiler has the same default as a Loader's.
	Compiler *rules.Compiler
	// Admit, unless nil, says why a link cannot be served, or returns nil.
	Admit func(*rules.Link) error

	// loaded has the files of the last good load by name. It is nil before the first.
	loaded map[string]*loadedFile
}

// Reload says which files a Reloader reads.
type Reload struct {
	// Everything parses the unchanged files too.
	Everything bool
	// Watcher, unless nil, knows how the files were written. One that is not finished keeps the links that it had.
	Watcher Watcher
}

// Watcher is the part of a watch.Watcher that a Reloader uses.
type Watcher interface {
	Status(name string) watch.Status
	Postpone(name string)
}

// Load returns the links of the paths. Besides what Loader.Load refuses, it refuses
// links that are not admitted, a file that had links and is now blank, and what losses.go describes.
func (r *Reloader) Load(how Reload) (*rules.Table, error) {
	files, err := r.readFiles(how)
	if err != nil {
		return nil, err
	}
	if r.Compiler == nil {
		r.Compiler = stdvars.Compiler()
	}
	loader := Loader{Compiler: r.Compiler}
	parts := loader.readAll(files)
	set, err := loader.join(parts)
	if err != nil {
		return nil, err
	}
	var losses []loss
	if how.Watcher != nil {
		losses = r.findLosses(files, set.Table, how.Watcher)
	}
	if postponeUnlessStill(losses, how.Watcher) {
		// The other files go ahead, unless they make sense only together with those.
		if table, err := r.Load(how); err == nil {
			return table, nil
		}
		return nil, ErrPostponed
	}
	if refused := r.refusals(set, losses); refused != nil {
		return nil, refused
	}
	r.loaded = make(map[string]*loadedFile, len(files))
	for i, f := range files {
		r.loaded[f.name] = remember(f, parts[i])
	}
	for _, entry := range set.Entries {
		r.loaded[entry.source.name].gaveLinks = true
	}
	return set.Table, nil
}

func (r *Reloader) readFiles(how Reload) ([]file, error) {
	names, err := Files(r.Paths)
	if err != nil {
		return nil, err
	}
	finished := func(name string) bool {
		return how.Watcher == nil || how.Watcher.Status(name).Finished || r.loaded == nil && isPipe(name)
	}
	var files []file
	unlisted := maps.Clone(r.loaded)
	for _, name := range names {
		delete(unlisted, name)
		// A pipe can be read only once, and opening it again would wait for a writer.
		if !finished(name) || r.loaded != nil && isPipe(name) {
			files = append(files, r.unfinished(name))
			continue
		}
		text, err := readFile(name)
		if !finished(name) {
			files = append(files, r.unfinished(name))
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		f := file{name: name, text: text}
		if earlier := r.loaded[name]; !how.Everything && earlier != nil && earlier.digest == digest(text) {
			f.earlier = earlier
		}
		files = append(files, f)
	}
	for _, name := range slices.Sorted(maps.Keys(unlisted)) {
		if !finished(name) { // an editor may be about to write it anew
			files = append(files, r.unfinished(name))
		}
	}
	return files, nil
}

func isPipe(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.Mode().IsRegular()
}

// unfinished returns a file as it was last loaded, or with no links if it is new.
func (r *Reloader) unfinished(name string) file {
	return file{name: name, unfinished: true, earlier: cmp.Or(r.loaded[name], &loadedFile{})}
}

// refusals says why links that loaded must not be served, or returns nil.
func (r *Reloader) refusals(set *Set, losses []loss) Errors {
	var refused Errors
	for _, name := range set.blank {
		if earlier := r.loaded[name]; earlier != nil && earlier.gaveLinks {
			refused = append(refused,
				faultOfFile(name, "this file has become empty; to drop its links, delete it or write links: {}"))
		}
	}
	if refused == nil {
		refused = r.refuseLosses(losses)
	}
	if r.Admit == nil {
		return refused
	}
	for _, entry := range set.Entries {
		if err := r.Admit(entry.Link); err != nil {
			refused = append(refused, entry.Diagnose("", err.Error()))
		}
	}
	return refused
}
