package audience

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/locale"
	"github.com/turnout-edge/turnout/rules/plan"
)

// atom is one test in a condition, such as os == "ios", with the time zone and languages of its link.
type atom struct {
	*condition.Node
	linkSettings
	zone      *time.Location
	offer     *locale.Offer
	dimension *dimension
	// passes says for each cell of the dimension whether the test holds there.
	passes []bool
}

// linkSettings names the time zone and the languages on offer, where a test depends on them. The
// same test under other settings is another atom.
type linkSettings struct{ zoneName, offerName string }

type atomKey struct {
	node         *condition.Node
	linkSettings linkSettings
	// A limit that comes from no condition (a link's start or expiry, or the edge of a split) has no
	// node. It is known by its dimension and its number.
	dimension string
	bound     int64
}

var (
	localTimes = []string{"date", "clock", "hour", "weekday"}
	languages  = []string{"language", "locale"}
)

func isTime(name string) bool { return name == "now" || slices.Contains(localTimes, name) }

// nameOf returns the name of the operand's variable, or "" for a part of the request.
func nameOf(operand condition.Operand) string {
	if operand.Variable == nil {
		return ""
	}
	return operand.Variable.Name
}

// operands returns all that a test reads.
func operands(n *condition.Node) []condition.Operand {
	if n.Op == condition.Opaque {
		return n.Reads
	}
	return []condition.Operand{n.Operand}
}

// ReadsLanguage reports whether a condition depends on the languages on offer.
func ReadsLanguage(n *condition.Node) bool {
	return slices.ContainsFunc(n.Kids, ReadsLanguage) ||
		slices.ContainsFunc(operands(n), func(o condition.Operand) bool { return slices.Contains(languages, nameOf(o)) })
}

func settingsOf(p *plan.Plan, n *condition.Node) (v linkSettings) {
	for _, operand := range operands(n) {
		// The VM is given now in the link's zone, and can call its methods.
		if name := nameOf(operand); slices.Contains(localTimes, name) || name == "now" && n.Op == condition.Opaque {
			v.zoneName = p.Zone.String()
		} else if slices.Contains(languages, name) {
			v.offerName = offerName(p.Languages)
		}
	}
	return v
}

// atom returns the atom for a test, and files it under its dimension on first use.
func (s *Space) atom(p *plan.Plan, n *condition.Node) *atom {
	key := atomKey{node: n, linkSettings: settingsOf(p, n)}
	if a := s.atoms[key]; a != nil {
		return a
	}
	a := &atom{Node: n, linkSettings: key.linkSettings, zone: p.Zone, offer: p.Languages}
	if name, values := s.classify(n); values != nil {
		s.add(key, a, name, values)
	} else {
		// An unknown test gets a dimension of its own, which only identical tests share.
		identity := fmt.Sprintf("%d %q %v %#v %#v %q", n.Op, n.Source, n.Operand, n.Value, constants(n), key.linkSettings)
		s.add(key, a, identity, unknown{})
	}
	return a
}

// add files an atom under the named dimension, which it makes if need be.
func (s *Space) add(key atomKey, a *atom, name string, values domain) {
	d := s.byName[name]
	if d == nil {
		d = &dimension{index: len(s.dimensions), name: name, values: values}
		d.inURL = !slices.ContainsFunc(operands(a.Node), func(o condition.Operand) bool { return !isQuery(o) })
		s.dimensions = append(s.dimensions, d)
		s.byName[name] = d
	}
	a.dimension = d
	d.atoms = append(d.atoms, a)
	s.atoms[key] = a
}

func isQuery(o condition.Operand) bool {
	return o.Part == condition.Query || o.Part == condition.HasQuery
}

// constants returns the values that a test compares its operand with.
func constants(n *condition.Node) []condition.Value {
	if n.Set != nil {
		return n.Set.Values
	}
	return []condition.Value{n.Value}
}

// passing returns the visitors for whom the atom holds.
func (s *Space) passing(a *atom) Set { return s.where(a.dimension.index, a.passes) }

var (
	nowVariable    = &condition.Variable{Name: "now", Kind: condition.Instant}
	bucketVariable = &condition.Variable{Name: "bucket", Kind: condition.Number}
)

// before returns the atom "the request comes before t".
func (s *Space) before(t time.Time) *atom {
	return s.below(timeDimension, timeline{}, nowVariable, t.UnixMicro())
}

// bucketsPerPercent is how finely the evaluator's hash divides visitors.
const bucketsPerPercent = 10_000

// bucketBelow returns the atom "the visitor's bucket is below percent", for the subjects whose Bucket is id.
func (s *Space) bucketBelow(id int, percent float64) *atom {
	// Find the first bucket that is not below percent. The product alone may be rounded either way.
	first := math.Floor(percent * bucketsPerPercent)
	for first/bucketsPerPercent < percent {
		first++
	}
	return s.below("bucket "+strconv.Itoa(id), buckets{}, bucketVariable, int64(first))
}

// below returns the atom "v < bound" in the named dimension.
func (s *Space) below(name string, values domain, v *condition.Variable, bound int64) *atom {
	key := atomKey{dimension: name, bound: bound}
	if s.atoms[key] == nil {
		s.add(key, &atom{zone: time.UTC, Node: &condition.Node{
			Op: condition.Below, Operand: condition.Operand{Variable: v}, Value: condition.Value{Num: bound},
			Holds: func(e *condition.Env) bool { return e.Get(v.Slot).Num < bound },
		}}, name, values)
	}
	return s.atoms[key]
}
