package origin

import "context"

// Visits counts the visits of links that have max_visits, for a whole fleet. A link is named by its own slug.
type Visits interface {
	// HasVisits reports whether a link has any left.
	HasVisits(ctx context.Context, domain, slug string) (bool, error)
	// SpendVisit takes one, and reports whether there was one. After an error it may be gone all the same.
	SpendVisit(ctx context.Context, domain, slug string) (bool, error)
}

// MaxClickBytes is the most that one call of StoreClicks takes.
const MaxClickBytes = 4 << 20

// ClickSink takes a POP's clicks into the origin's click store. A click that comes twice counts once.
type ClickSink interface {
	// StoreClicks takes lines of JSON, and returns how many of them were no clicks.
	StoreClicks(ctx context.Context, lines []byte) (rejected int, err error)
}
