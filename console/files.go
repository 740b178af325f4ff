package console

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// Open begins to follow link files. The paths must exist; their faults are shown on the page.
func Open(compiler *rules.Compiler, paths []string) (*Playground, error) {
	if _, err := linkfile.Files(paths); err != nil {
		return nil, err
	}
	watcher := linkfile.Watch(paths)
	p := &Playground{compiler: compiler, stop: func(ctx context.Context) { watcher.Stop(ctx) }}
	links := newCatalog(nil)
	reload := func() {
		entries, faults := loadFiles(compiler, paths)
		if len(faults) == 0 {
			links = newCatalog(entries)
		}
		p.publish(links, paths, "The files have errors. Links are shown as they last loaded.", faults)
	}
	reload()
	watcher.Start(reload)
	return p, nil
}

func loadFiles(compiler *rules.Compiler, paths []string) (entries []entry, faults []string) {
	set, err := linkfile.Loader{Compiler: compiler, KeepJSON: true}.Load(paths...)
	if located, ok := errors.AsType[linkfile.Errors](err); ok {
		for _, fault := range located {
			faults = append(faults, fault.Error())
		}
		return nil, faults
	}
	if err != nil {
		return nil, []string{err.Error()}
	}
	entries = make([]entry, len(set.Entries))
	for i, written := range set.Entries {
		entries[i] = entry{link: written.Link, title: titleOf(written.JSON), spec: written.JSON, written: written}
	}
	return entries, nil
}

// titleOf returns the title in a link's JSON, which a compiled link does not keep.
func titleOf(spec []byte) string {
	var link struct{ Title string }
	if bytes.Contains(spec, []byte(`"title"`)) {
		_ = json.Unmarshal(spec, &link) // the link's parser reports faults
	}
	return link.Title
}
