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

// vanishing is what a reload would take from a file that nobody has confirmed.
type vanishing struct {
	file   string
	status watch.Status
	// links and names count what no file holds any more. Aliases are among the names.
	links, names int
	deleted      bool
}

// findVanishing returns the unconfirmed files that have lost names, or their ending.
func (r *Reloader) findVanishing(files []file, next *rules.Table, watcher Watcher) (found []vanishing) {
	check := func(name string, deleted bool) {
		v := vanishing{file: name, status: watcher.Status(name), deleted: deleted}
		if v.status.Confirmed {
			return
		}
		if earlier := r.loaded[name]; earlier != nil {
			v.links, v.names = countMissing(earlier.links, next)
		}
		if v.names > 0 || v.status.Cut {
			found = append(found, v)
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
func postponeUnlessStill(found []vanishing, watcher Watcher) (postponed bool) {
	for _, v := range found {
		if !v.status.Still {
			watcher.Postpone(v.file)
			postponed = true
		}
	}
	return postponed
}

// refuseVanishing refuses rewritten files that look like the work of a writer that died.
func (r *Reloader) refuseVanishing(found []vanishing) (refused Errors) {
	var loss massdelete.Loss
	for _, loaded := range r.loaded {
		loss.Had += len(loaded.links)
	}
	for _, v := range found {
		if !v.deleted {
			loss.Deleted += v.links
		}
	}
	for _, v := range found {
		var fault string
		switch {
		case v.status.Cut:
			fault = "this file looks cut short: it has lost its old ending and its final newline"
		case !v.deleted && v.links > 0 && massdelete.Is(loss):
			fault = fmt.Sprintf("this reload would delete %d of %d links", loss.Deleted, loss.Had)
		default:
			continue
		}
		refused = append(refused, faultOfFile(v.file, fault+"; "+watch.HowToConfirm))
	}
	return refused
}

func faultOfFile(name, message string) Diagnostic {
	return Diagnostic{Position: Position{File: name, Line: 1, Column: 1}, Message: message}
}
