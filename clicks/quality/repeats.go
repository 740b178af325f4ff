package quality

import (
	"hash/maphash"
	"time"

	"github.com/turnout-edge/turnout/clicks"
)

// generationSize bounds memory to about 40 MB. At least this many visitors are
// remembered, the most recent ones.
const generationSize = 400_000

// DefaultWindow is how soon after a visitor's click another one is a repeat, unless told otherwise.
const DefaultWindow = 30 * time.Second

// Repeats finds further clicks by one visitor on one link.
//
// It goes by the clicks' own times, so that a backlog is marked as it would have
// been live.
type Repeats struct {
	window           int64 // in milliseconds
	seed             maphash.Seed
	current, earlier map[uint64]burst
	// Rewinds says that a step back in time is the start of an older file, and not one late click.
	Rewinds bool
}

// burst is a run of clicks, each within the window of another.
type burst struct {
	firstID  uint64
	from, to int64
}

// NewRepeats returns a Repeats for that window; 0 finds none.
func NewRepeats(window time.Duration) *Repeats {
	return &Repeats{
		window:  window.Milliseconds(),
		seed:    maphash.MakeSeed(),
		current: map[uint64]burst{},
		earlier: map[uint64]burst{},
	}
}

// Seen records a click, and reports whether it repeats an earlier one.
func (r *Repeats) Seen(click *clicks.Event) (repeat bool) {
	if r.window == 0 || click.IP == "" {
		return false
	}
	visitor := maphash.Comparable(r.seed, [...]string{click.Domain, click.Slug, click.IP, click.UAHash})
	id := maphash.String(r.seed, click.ID)
	at := click.Time.UnixMilli()
	b, known := r.current[visitor]
	if !known {
		b, known = r.earlier[visitor]
	}
	switch {
	case !known || at >= b.to+r.window || r.Rewinds && at <= b.from-r.window:
		b = burst{id, at, at}
	case at > b.from-r.window:
		// The first click, delivered again, is no repeat of itself.
		b.from = min(b.from, at)
		b.to = max(b.to, at)
		repeat = id != b.firstID
	}
	r.current[visitor] = b
	// When the current map is full, it becomes the earlier one, and visitors found only in the old
	// earlier one are forgotten.
	if len(r.current) == generationSize {
		clear(r.earlier)
		r.current, r.earlier = r.earlier, r.current
	}
	return repeat
}
