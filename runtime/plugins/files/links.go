package files

import (
	"iter"
	"sync/atomic"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// table is the links of some files, as last loaded without a fault. They are behind an
// atomic pointer, so they need no cache and a reload never blocks a request.
type table struct {
	files   *linkfile.Reloader
	current atomic.Pointer[rules.Table]
}

var _ origin.Links = (*table)(nil)

// load keeps the last good links after an error. Calls must not overlap.
func (t *table) load(how linkfile.Reload) error {
	loaded, err := t.files.Load(how)
	if err == nil {
		t.current.Store(loaded)
	}
	return err
}

// Len returns the number of links being served.
func (t *table) Len() int { return t.current.Load().Len() }

// Decide implements origin.Links.
func (t *table) Decide(e *rules.Evaluator, r *rules.Request) (rules.Decision, origin.Tier) {
	return e.Decide(t.current.Load(), r), origin.Memory
}

// HasDomain implements origin.Links.
func (t *table) HasDomain(domain string) bool { return t.current.Load().HasDomain(domain) }

// Domains returns the domains that have links, in no order.
func (t *table) Domains() iter.Seq[string] { return t.current.Load().Domains() }
