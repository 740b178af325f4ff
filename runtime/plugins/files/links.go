// Package file serves links from link files. They live in one table behind an
// atomic pointer, so they need no cache and a reload never blocks a request.
package file

import (
	"iter"
	"sync/atomic"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// Links is the links of some files, as last loaded without a fault.
type Links struct {
	files *linkfile.Reloader
	table atomic.Pointer[rules.Table]
}

var _ origin.Links = (*Links)(nil)

// Open loads the paths. admit says why a link cannot be served here, or returns nil.
// The watcher may be nil.
func Open(
	paths []string, compiler *rules.Compiler, admit func(*rules.Link) error, watcher linkfile.Watcher,
) (*Links, error) {
	l := &Links{files: &linkfile.Reloader{Paths: paths, Compiler: compiler, Admit: admit}}
	if err := l.ReloadWith(linkfile.Reload{Watcher: watcher}); err != nil {
		return nil, err
	}
	return l, nil
}

// Reload loads the paths again. After an error the last good links still serve.
// Calls must not overlap.
func (l *Links) Reload() error { return l.ReloadWith(linkfile.Reload{Everything: true}) }

// ReloadWith is Reload, except that it can leave out files that are unchanged or unfinished.
func (l *Links) ReloadWith(how linkfile.Reload) error {
	table, err := l.files.Load(how)
	if err == nil {
		l.table.Store(table)
	}
	return err
}

// Len returns the number of links being served.
func (l *Links) Len() int { return l.table.Load().Len() }

// Decide implements origin.Links.
func (l *Links) Decide(e *rules.Evaluator, r *rules.Request) (rules.Decision, origin.Tier) {
	return e.Decide(l.table.Load(), r), origin.Memory
}

// HasDomain implements origin.Links.
func (l *Links) HasDomain(domain string) bool { return l.table.Load().HasDomain(domain) }

// Domains returns the domains that have links, in no order.
func (l *Links) Domains() iter.Seq[string] { return l.table.Load().Domains() }
