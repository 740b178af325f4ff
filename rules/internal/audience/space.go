package audience

import (
	"slices"
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/plan"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

// budget bounds the work on one link, in steps of roughly 20 ns.
const budget = 20_000_000

// Solver makes Spaces for the links of one compiler. It and they serve one
// goroutine at a time.
type Solver struct {
	compiler  *rules.Compiler
	evaluator *rules.Evaluator
	present   time.Time
	variables map[string]rules.Variable
	// standard has the variables whose meaning is known here. A plugin may use
	// one of their names for something else.
	standard map[string]bool
	probe    probe
	// lastPath is PathTo's last answer, which is often asked for again.
	lastPath struct {
		link *rules.Link
		path string
	}
}

// NewSolver returns a Solver that takes present as the present time.
func NewSolver(compiler *rules.Compiler, present time.Time) *Solver {
	v := &Solver{
		compiler: compiler, evaluator: compiler.NewEvaluator(), present: present.UTC().Truncate(time.Second),
		variables: map[string]rules.Variable{}, standard: map[string]bool{},
	}
	for _, variable := range compiler.Variables() {
		v.variables[variable.Name] = variable
		v.standard[variable.Name] = stdvars.IsStandard(compiler, variable.Name)
	}
	return v
}

// Subject is a link to analyse. Subjects with the same Bucket put a visitor in the same bucket, as
// links with the same domain and slug do.
type Subject struct {
	Plan   *plan.Plan
	Bucket int
}

// Space is all visitors, divided into the cells that the rules of some Subjects can tell apart.
type Space struct {
	*Solver
	diagram
	dimensions []*dimension
	byName     map[string]*dimension
	atoms      map[atomKey]*atom
	// reads has every operand that a condition names.
	reads        []condition.Operand
	descriptions map[Set]string
	// Inexact, unless it is "", says why some requests may lie in no cell. An
	// empty Set then proves nothing.
	Inexact string
}

// Space returns the visitors of the subjects. Check GaveUp before using it.
func (v *Solver) Space(subjects ...Subject) *Space {
	s := &Space{Solver: v, diagram: newDiagram(), byName: map[string]*dimension{}, atoms: map[atomKey]*atom{}}
	for _, subject := range subjects {
		if !subject.Plan.Disabled {
			s.collect(subject)
		}
	}
	if s.byName[timeDimension] != nil {
		s.before(v.present)
	}
	for _, d := range s.dimensions {
		s.cut(d)
	}
	return s
}

// collect makes an atom of each test in a link, of its start and expiry, and of each edge between
// two variants.
func (s *Space) collect(subject Subject) {
	p := subject.Plan
	for _, bound := range []time.Time{p.Starts, p.Expires} {
		if !bound.IsZero() {
			s.before(bound)
		}
	}
	for i := range p.Rules {
		s.collectTests(p, p.Rules[i].When.Node)
	}
	for outcome := range p.Outcomes() {
		for i := 1; i < len(outcome.Choices); i++ {
			s.bucketBelow(subject.Bucket, outcome.Choices[i-1].Below)
		}
	}
}

func (s *Space) collectTests(p *plan.Plan, n *condition.Node) {
	if n.Op > condition.Not { // a test, as opposed to And, Or or Not
		for _, operand := range operands(n) {
			if !slices.Contains(s.reads, operand) {
				s.reads = append(s.reads, operand)
			}
		}
		s.spend(len(s.reads) / 4)
		s.atom(p, n)
	}
	for _, kid := range n.Kids {
		s.collectTests(p, kid)
	}
}

// Future returns the visitors from the present on.
func (s *Space) Future() Set {
	if s.byName[timeDimension] == nil {
		return Everyone
	}
	return s.Minus(Everyone, s.passing(s.before(s.present)))
}

// SameURL returns the visitors whose query is like that of one in the set.
func (s *Space) SameURL(set Set) Set { return s.project(set, true) }

// AnyQuery returns the visitors whom some query would put in the set.
func (s *Space) AnyQuery(set Set) Set { return s.project(set, false) }

// project keeps what a set says about the dimensions in the URL, or about the others if inURL is
// false. In the rest it allows every value.
func (s *Space) project(set Set, inURL bool) Set {
	known := map[Set]Set{Nobody: Nobody, Everyone: Everyone}
	var walk func(Set) Set
	walk = func(set Set) Set {
		result, ok := known[set]
		if ok {
			return result
		}
		n := s.nodes[set]
		if s.dimensions[n.dimension].inURL == inURL {
			result = s.branch(n.dimension, len(n.kids), func(cell int) Set { return walk(n.kids[cell]) })
		} else {
			for _, kid := range n.kids {
				result = s.Or(result, walk(kid))
			}
		}
		known[set] = result
		return result
	}
	return walk(set)
}
