package linkfile

import (
	"errors"
	"fmt"
	"maps"

	"github.com/turnout-edge/turnout/internal/base/massdelete"
	"github.com/turnout-edge/turnout/internal/base/watch"
	"github.com/turnout-edge/turnout/rules"
)

// ErrPostponed says that a reload must wait for a file to be still, and will be asked for again.
var ErrPostponed = errors.New("the reload waits for a file to be still")

// loss is what a reload would take from a file that nobody has confirmed.
type loss struct {
	file   string
	status watch.Status
	// links and names count what no file holds any more. Aliases are among the names.
	links, names int
	deleted      bool
}

// findLosses returns the unconfirmed files that have lost names, or their ending.
func (r *Reloader) findLosses(files []file, next *rules.Table, watcher Watcher) (found []loss) {
	check := func(name string, deleted bool) {
		lost := loss{file: name, status: watcher.Status(name), deleted: deleted}
		if lost.status.Confirmed {
			return
		}
		if earlier := r.loaded[name]; earlier != nil {
			lost.links, lost.names = countMissing(earlier.links, next)
		}
		if lost.names > 0 || lost.status.Cut {
			found = append(found, lost)
		}
	}
	unlisted := maps.Clone(r.loaded)
	for _, f := range files {
		delete(unlisted, f.name)
		if f.earlier == nil {
			check(f.name, false)
		}
	}
	for name := range unlisted {
		check(name, true)
	}
	return found
}

func countMissing(links []*rules.Link, table *rules.Table) (missingLinks, missingNames int) {
	for _, link := range links {
		for i, name := range link.Names() {
			if table.Named(link.Domain(), name.Slug) != nil {
				continue
			}
			missingNames++
			if i == 0 {
				missingLinks++
			}
		}
	}
	return missingLinks, missingNames
}

// postponeUnlessStill reports whether any of the files must first be still for longer.
func postponeUnlessStill(found []loss, watcher Watcher) (postponed bool) {
	for _, lost := range found {
		if !lost.status.Still {
			watcher.Postpone(lost.file)
			postponed = true
		}
	}
	return postponed
}

// refuseLosses refuses rewritten files that look like the work of a writer that died.
func (r *Reloader) refuseLosses(found []loss) (refused Errors) {
	var loss massdelete.Loss
	for _, loaded := range r.loaded {
		loss.Had += len(loaded.links)
	}
	for _, lost := range found {
		if !lost.deleted {
			loss.Deleted += lost.links
		}
	}
	for _, lost := range found {
		var fault string
		switch {
		case lost.status.Cut:
			fault = "this file looks cut short: it has lost its old ending and its final newline"
		case !lost.deleted && lost.links > 0 && massdelete.Is(loss):
			fault = fmt.Sprintf("this reload would delete %d of %d links", loss.Deleted, loss.Had)
		default:
			continue
		}
		refused = append(refused, faultOfFile(lost.file, fault+"; "+watch.HowToConfirm))
	}
	return refused
}

func faultOfFile(name, message string) Diagnostic {
	return Diagnostic{Position: Position{File: name, Line: 1, Column: 1}, Message: message}
}
