// Package quality marks the clicks that may not be a person's first visit. It
// never removes one.
package quality

import "github.com/turnout-edge/turnout/clicks"

// Marks is what is known against a click.
type Marks struct {
	// ASN is the number of the visitor's network, or 0.
	ASN                        uint32
	Repeat, Hosting, Anonymous bool
}

// Score is 100 for a click with no mark, and 0 for a bot's.
func (m Marks) Score(bot bool) int {
	if bot {
		return 0
	}
	score := 100
	if m.Repeat {
		score -= 30
	}
	if m.Hosting {
		score -= 40
	}
	if m.Anonymous {
		score -= 20
	}
	return score
}

// Marker marks clicks. It serves one goroutine.
type Marker struct {
	Repeats  *Repeats
	Networks *Networks
}

// Mark works best on clicks in order of time.
func (m Marker) Mark(click *clicks.Event) Marks {
	marks := m.Networks.marks(click.IP)
	marks.Repeat = m.Repeats.Seen(click)
	return marks
}
