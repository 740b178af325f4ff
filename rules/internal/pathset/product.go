package pathset

import (
	"encoding/binary"
	"slices"
)

// product runs several automata side by side on every path of the first, the
// shortest paths first. Its nodes are theirs, renumbered, without those that read nothing.
type product struct {
	nodes []productNode
	// firstOfOthers is the number of the first node that is not the first automaton's.
	firstOfOthers int32
	states        []state
	seen          map[string]bool
	// fuel is how many more nodes may be looked at.
	fuel int
	// These are memory that each state reuses.
	key           []byte
	bounds        []rune
	readers, next []int32
	lastSteps     []step
}

type productNode struct {
	node
	// owner is the automaton's number. The node accepts if it has no ranges.
	owner int
}

// state is the nodes at which the automata stand after some path.
type state struct {
	nodes []int32
	// That path is the one of state from, and then any character in the ranges by.
	from int
	by   []rune
}

// The work that one question may take: a fixed amount, and more for each node.
const (
	baseFuel    = 300_000
	fuelPerNode = 300
)

func newProduct(automata []*automaton) *product {
	p := &product{seen: map[string]bool{}}
	var start []int32
	passed := map[int32]bool{}
	for owner, a := range automata {
		offset := int32(len(p.nodes)) //nolint:gosec // far fewer than 2^31 nodes fit in memory
		if owner == 1 {
			p.firstOfOthers = offset
		}
		follow := func(from ...int32) (found []int32) {
			clear(passed)
			for _, at := range from {
				found = a.closure(found, at, passed)
			}
			for i := range found {
				found[i] += offset
			}
			return found
		}
		for _, n := range a.nodes {
			own := productNode{owner: owner}
			if n.ranges != nil {
				own.node = node{n.ranges, follow(n.next...)}
			}
			p.nodes = append(p.nodes, own)
		}
		start = append(start, follow(a.start)...)
	}
	p.fuel = baseFuel + fuelPerNode*len(p.nodes)
	p.reach(start, -1, nil)
	return p
}

// reach notes a state, unless it is known or the first automaton has failed.
func (p *product) reach(nodes []int32, from int, by []rune) {
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	if len(nodes) == 0 || nodes[0] >= p.firstOfOthers {
		return
	}
	p.key = appendKey(p.key[:0], nodes)
	if !p.seen[string(p.key)] {
		p.seen[string(p.key)] = true
		p.states = append(p.states, state{slices.Clone(nodes), from, slices.Clone(by)})
	}
}

func appendKey(key []byte, nodes []int32) []byte {
	for _, n := range nodes {
		key = binary.AppendVarint(key, int64(n))
	}
	return key
}

// step is the characters that the same nodes read.
type step struct {
	readers []int32
	ranges  []rune
}

// expand reaches the states that one more character leads to, by the plainest characters first.
func (p *product) expand(at int) {
	steps := p.steps(p.states[at].nodes)
	slices.SortStableFunc(steps, func(a, b step) int { return oddness(a.ranges) - oddness(b.ranges) })
	next := p.next
	for _, s := range steps {
		next = next[:0]
		for _, reader := range s.readers {
			next = append(next, p.nodes[reader].next...)
		}
		p.fuel -= len(next)
		p.reach(next, at, s.ranges)
	}
	p.next = next
}

// steps divides the characters that the first automaton can read by the nodes that read them.
func (p *product) steps(nodes []int32) []step {
	steps := p.lastSteps[:0]
	bounds := p.bounds[:0]
	readers := p.readers
	for _, n := range nodes {
		for i, c := range p.nodes[n].ranges {
			bounds = append(bounds, c+rune(i%2))
		}
	}
	p.fuel -= len(bounds)
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	for i := 1; i < len(bounds) && p.fuel > 0; i++ {
		low, high := bounds[i-1], bounds[i]-1
		readers = readers[:0]
		for _, n := range nodes {
			if n >= p.firstOfOthers && len(readers) == 0 {
				break
			}
			p.fuel -= 1 + len(p.nodes[n].ranges)/32
			if within(p.nodes[n].ranges, low) {
				readers = append(readers, n)
			}
		}
		if len(readers) == 0 || low >= firstSurrogate && high <= lastSurrogate {
			continue
		}
		at := slices.IndexFunc(steps, func(s step) bool { return slices.Equal(s.readers, readers) })
		if at < 0 {
			at = len(steps)
			steps = slices.Grow(steps, 1)[:at+1]
			steps[at] = step{append(steps[at].readers[:0], readers...), steps[at].ranges[:0]}
		}
		steps[at].ranges = append(steps[at].ranges, low, high)
	}
	p.lastSteps = steps
	p.bounds = bounds
	p.readers = readers
	return steps
}

// accepting returns, in order, the automata that take a state's paths.
func (p *product) accepting(at int) (owners []int) {
	for _, n := range p.states[at].nodes {
		if p.nodes[n].ranges == nil {
			owners = append(owners, p.nodes[n].owner)
		}
	}
	return owners
}
