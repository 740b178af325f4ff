package pathset

import (
	"fmt"
	"slices"
	"sync"

	"github.com/turnout-edge/turnout/rules/location"
)

// Answer is the answer to a question about sets.
type Answer int

// Yes and No are proved. Unknown means that the question took too much work, or
// turns on an expression with \b or \B.
const (
	Unknown Answer = iota
	No
	Yes
)

// Class is the paths of one set that are in the same other sets.
type Class struct {
	// In has the places of those others, in order.
	In []int
	// Paths has a few of the paths, as sent, the shortest first.
	Paths []string
}

// maxWitnesses is how many paths a class is given.
const maxWitnesses = 4

// Classes divides a set by some others. If complete is false, classes may be
// missing, and a path may not be in all the sets that its class names.
func Classes(whole *Set, others []*Set) (classes []Class, complete bool) {
	places := map[string]int{}
	complete = explore(whole, others, func(in []int, _ bool, witness func() string) bool {
		key := fmt.Sprint(in)
		at, known := places[key]
		if !known {
			at, classes = len(classes), append(classes, Class{In: in})
			places[key] = at
		}
		if len(classes[at].Paths) < maxWitnesses {
			classes[at].Paths = append(classes[at].Paths, witness())
		}
		return true
	})
	return classes, complete
}

// Overlap says whether two sets have a path in common. With Yes comes such a path.
func Overlap(a, b *Set) (witness string, answer Answer) {
	complete := explore(a, []*Set{b}, func(in []int, sure bool, path func() string) bool {
		if len(in) > 0 && sure {
			witness, answer = path(), Yes
		}
		return len(in) == 0
	})
	if complete {
		return "", No
	}
	return witness, answer
}

// Covered says whether each path of a set is in one of the others. With No comes one that is not.
func Covered(whole *Set, others []*Set) (witness string, answer Answer) {
	complete := explore(whole, others, func(in []int, sure bool, path func() string) bool {
		if len(in) == 0 && sure {
			witness, answer = path(), No
		}
		return len(in) > 0
	})
	if complete {
		return "", Yes
	}
	return witness, answer
}

// climbing takes the paths with a .. segment, as location.Climbs finds them.
var climbing = sync.OnceValue(func() *automaton {
	return (&Set{build: func(a *automaton) int32 {
		end := a.either(accept, a.oneOf(a.rest(accept), '/', '\\', encodedSlash))
		return a.rest(a.oneOf(a.text("..", end), '/', '\\', encodedSlash))
	}}).automaton()
})

// explore visits paths of whole, at least one for each combination of others that
// holds any, until visit returns false. sure is false if a vague set holds the
// path. It reports whether it visited them all, and was always sure.
func explore(whole *Set, others []*Set, visit func(in []int, sure bool, witness func() string) bool) bool {
	automata := []*automaton{whole.automaton()}
	for _, other := range others {
		automata = append(automata, other.automaton())
	}
	p := newProduct(append(automata, climbing()))
	alwaysSure := true
	for at := 0; at < len(p.states); at++ { //nolint:intrange // the loop adds states
		if owners := p.accepting(at); len(owners) > 0 && owners[0] == 0 && owners[len(owners)-1] < len(automata) {
			sure := !slices.ContainsFunc(owners, func(owner int) bool { return automata[owner].vague })
			alwaysSure = alwaysSure && sure
			in := owners[1:]
			for i := range in {
				in[i]--
			}
			if !visit(in, sure, func() string { return p.witness(at) }) {
				return false
			}
		}
		p.expand(at)
		if p.fuel <= 0 {
			return false
		}
	}
	return alwaysSure
}

// Holds reports whether a path, as sent, is in the set. A set with \b or \B holds more than its pattern matches.
func (s *Set) Holds(path string) bool {
	if location.Climbs(path) {
		return false
	}
	a, passed := s.automaton(), map[int32]bool{}
	nodes, next := a.closure(nil, a.start, passed), []int32(nil)
	for _, c := range characters(path) {
		clear(passed)
		for _, at := range nodes {
			if within(a.nodes[at].ranges, c) {
				for _, following := range a.nodes[at].next {
					next = a.closure(next, following, passed)
				}
			}
		}
		slices.Sort(next)
		nodes, next = slices.Compact(next), nodes[:0]
	}
	return slices.Contains(nodes, accept)
}

// characters decodes a path.
func characters(path string) (all []rune) {
	var text []byte
	for path != "" {
		c, width := location.DecodeByte(path)
		if c == '/' && width > 1 {
			all = append(append(all, []rune(string(text))...), encodedSlash)
			text = text[:0]
		} else {
			text = append(text, c)
		}
		path = path[width:]
	}
	return append(all, []rune(string(text))...)
}
