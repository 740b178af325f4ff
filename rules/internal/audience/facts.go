package audience

import (
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/locale"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// Facts is the part of a past request that was recorded.
type Facts struct {
	// Values has variables, and parts such as "query.utm_source".
	Values map[string]condition.Value
	Time   time.Time
	// Network holds the visitor's address.
	Network netip.Prefix
	// Offer is the one from which the language in Values was chosen.
	Offer *locale.Offer
}

// Could returns a function that reports whether a request with these facts may
// be in a set.
func (s *Space) Could(facts *Facts) func(Set) bool {
	r := &recordedVisit{Facts: facts, offerName: offerName(facts.Offer), env: &s.probe.env}
	// A cell is ruled out if an atom's result there differs from its result on the facts.
	ruledOut := make([][]bool, len(s.dimensions))
	possible := true
	for i, d := range s.dimensions {
		ruledOut[i] = make([]bool, len(d.cells))
		for _, a := range d.atoms {
			if passed, known := r.evaluate(a); known {
				for cell, passes := range a.passes {
					ruledOut[i][cell] = ruledOut[i][cell] || passes != passed ||
						d.values == (unknown{}) && d.cells[cell].text == fails
				}
			}
		}
		possible = possible && slices.Contains(ruledOut[i], false)
	}
	return func(set Set) bool {
		return possible && s.meets(set, func(dimension, cell int) bool { return !ruledOut[dimension][cell] })
	}
}

// recordedVisit lets an atom read the facts as if they were a request. Reading anything that was
// not recorded sets errNotRecorded.
type recordedVisit struct {
	*Facts
	offerName string
	env       *condition.Env
	atom      *atom
}

var errNotRecorded = errors.New("not recorded")

// evaluate runs an atom on the facts. known is false if they do not decide it.
func (r *recordedVisit) evaluate(a *atom) (passed, known bool) {
	// Only the language is recorded, not the locale. That still rules out the locales of other languages.
	if language, ok := r.Values["language"]; ok && nameOf(a.Operand) == "locale" && a.Op == condition.OneOf &&
		a.offerName == r.offerName {
		return false, !slices.ContainsFunc(a.Set.Values,
			func(v condition.Value) bool { return baseOf(v.Text) == language.Text })
	}
	// A click does not record whether its referrer was an app.
	if name := r.Values["referrer"].Text; nameOf(a.Operand) == "referrer" && a.Op == condition.InDomain &&
		visitor.IsAppPackage(name) && a.Set.HasSource(condition.App(name)) != a.Set.HasDomain(name) {
		return false, false
	}
	r.atom = a
	r.env.Visit = r
	r.env.Known = 0
	r.env.Err = nil
	passed = a.Holds(r.env)
	return passed, r.env.Err == nil
}

func (r *recordedVisit) Resolve(slot int) {
	for _, operand := range operands(r.atom.Node) {
		if operand.Variable == nil || operand.Variable.Slot != slot {
			continue
		}
		name := operand.Variable.Name
		if isTime(name) && !r.Time.IsZero() {
			r.env.Set(slot, timeValue(name, r.Time.In(r.atom.zone)))
		} else if value, ok := r.Values[name]; ok && (name != "language" || r.atom.offerName == r.offerName) {
			r.env.Set(slot, value)
		} else {
			r.env.Fail(errNotRecorded)
		}
	}
}

func (r *recordedVisit) Lookup(part condition.Part, key string) (string, bool) {
	value, ok := r.Values[KeyOf(condition.Operand{Part: part, Key: key})]
	if !ok || part == condition.HasQuery && value.Text == "" {
		r.env.Fail(errNotRecorded)
	}
	return value.Text, true
}

// Addr stands in for the visitor's address, of which only the network was recorded. That decides a
// test unless the test covers just a part of the network.
func (r *recordedVisit) Addr() netip.Addr {
	coversAll, overlaps := false, false
	for _, network := range r.atom.Set.Networks {
		if network.Overlaps(r.Network) {
			overlaps = true
			coversAll = coversAll || network.Bits() <= r.Network.Bits()
		}
	}
	if !r.Network.IsValid() || overlaps && !coversAll {
		r.env.Fail(errNotRecorded)
	}
	return r.Network.Addr()
}

func (r *recordedVisit) Zone() *time.Location { return r.atom.zone }
