package rules

import "github.com/turnout-edge/turnout/internal/base/passhash"

// Locked returns the decision without its destination, body and app URL, if a password guards those.
// An answer that depends on a count of visits becomes a Failure.
func (d Decision) Locked() Decision {
	if d.MaxVisits() > 0 {
		return Decision{Status: statusUnavailable, Link: d.Link, Err: ErrUncounted}
	}
	if !d.NeedsPassword() || d.unlocked != nil {
		return d
	}
	return Decision{
		Status: d.Status, Link: d.Link, Rule: d.Rule, Variant: d.Variant, Weight: d.Weight, unlocked: &d,
	}
}

// Unlock returns the full decision and true, if the password is right or none is needed.
// Otherwise it returns the decision as it is. It is slow on purpose, and does not limit guessing.
func (d Decision) Unlock(password string) (Decision, bool) {
	if d.NeedsPassword() && !passhash.MatchesAnyForm(d.Link.PasswordHash(), password) {
		return d, false
	}
	if d.unlocked != nil {
		return *d.unlocked, true
	}
	return d, true
}
