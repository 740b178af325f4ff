package diff

import (
	"cmp"

	"github.com/turnout-edge/turnout/rules"
)

// guard is what stands between a visitor and an answer.
type guard struct {
	passwordHash string
	maxVisits    int
	// usedUpTo is where visitors go once no visits are left.
	usedUpTo string
}

func guardOf(link *rules.Link, outcome string) guard {
	g := guard{passwordHash: link.PasswordHash(), maxVisits: rules.Decision{Link: link, Rule: outcome}.MaxVisits()}
	if choices := link.Plan().Expired.Choices; g.maxVisits > 0 && choices != nil {
		g.usedUpTo = link.Destination(&choices[0])
	}
	return g
}

// note says what differs, unless the answers themselves show it.
func (g guard) note(other guard) string {
	switch {
	case g.passwordHash != other.passwordHash && g.passwordHash != "" && other.passwordHash != "":
		return "password_hash differs"
	case g.usedUpTo != other.usedUpTo && g.maxVisits > 0 && other.maxVisits > 0:
		return "once it is used up: was " + cmp.Or(g.usedUpTo, "410 Gone") + ", now " + cmp.Or(other.usedUpTo, "410 Gone")
	}
	return ""
}
