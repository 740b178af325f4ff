package stats

import (
	"cmp"
	"context"
	"time"

	"github.com/turnout-edge/turnout/clicks"
)

// Wanted says which clicks a Scan must give. It may give more.
type Wanted struct {
	// Slugs, unless nil, has the slug of every link that Link may choose.
	Slugs []string
	Link  func(domain, slug string) bool
	// Since and Until are a half-open window. Zero leaves an end open.
	Since, Until time.Time
}

// Scan reads a store's clicks, each link's in order of time. The Event is reused between calls.
type Scan func(ctx context.Context, wanted Wanted, visit func(*clicks.Event)) error

// Scanning is the Source of a store that leaves the counting to the counter of files.
func Scanning(scan Scan) Source {
	return func(ctx context.Context, q *Query) (*Report, error) {
		t := newTally(q, newLinkFilter(q.Links))
		if len(t.links.globs) > 0 {
			noteOnly := func(domain, slug string) bool {
				if q.sees(domain) {
					t.links.noteLink(domain, slug)
				}
				return false
			}
			if err := scan(ctx, Wanted{Slugs: t.links.slugs(), Link: noteOnly}, nil); err != nil {
				return nil, err
			}
		}
		if err := scan(ctx, t.wanted(), t.counter()); err != nil {
			return nil, err
		}
		return t.report(), nil
	}
}

func (t *tally) wanted() Wanted {
	q := t.query
	if q.Conversions != nil { // an id that is unknown is told from one that is left out
		return Wanted{Link: func(domain, _ string) bool { return q.sees(domain) }}
	}
	w := Wanted{
		Until: q.Until,
		Link:  func(domain, slug string) bool { return q.sees(domain) && t.links.matches(domain, slug) },
	}
	if len(t.links.globs) == 0 {
		w.Slugs = t.links.slugs()
	}
	if since := cmp.Or(t.previous.since, q.Since); !since.IsZero() {
		w.Since = since.Add(-q.RepeatWindow - time.Second) // the first click may repeat one before it
	}
	return w
}
