package audience

import (
	"encoding/binary"
	"slices"
)

// Set is some of a Space's visitors. Equal sets have equal values.
type Set uint32

// The sets that every Space has.
const (
	Nobody Set = iota
	Everyone
)

// node decides on one dimension, and has a kid for each of its cells. Later
// dimensions are nearer the root, so that a rule about something new adds one
// node above the earlier rules and copies none of theirs.
type node struct {
	dimension int
	kids      []Set
}

type operator uint8

const (
	and operator = iota
	or
	minus
)

type operation struct {
	operator operator
	a, b     Set
}

// diagram stores Sets as a decision diagram (reduced, ordered and multi-valued). A Set is an index
// into nodes. To see whether a visitor is in it, follow the kid for the visitor's cell at each
// node, down to Nobody or Everyone. No node is stored twice and none has kids that are all the
// same, which is why equal sets have equal values.
type diagram struct {
	nodes     []node
	unique    map[string]Set    // finds a node by its dimension and kids
	results   map[operation]Set // of the operations done so far
	key       []byte            // a buffer for the keys of unique
	stepsLeft int
}

// nodeCost is the steps that making a node takes from the budget. Each kid takes one more.
const nodeCost = 40

func newDiagram() diagram {
	return diagram{
		nodes:     []node{{dimension: -1}, {dimension: -1}},
		unique:    map[string]Set{},
		results:   map[operation]Set{},
		stepsLeft: budget,
	}
}

// GaveUp reports whether the budget has run out. Sets made since then mean nothing.
func (d *diagram) GaveUp() bool { return d.stepsLeft < 0 }

// Refuel restores the whole budget, for another link that shares the Space.
func (d *diagram) Refuel() { d.stepsLeft = budget }

// spend takes steps from the budget, and reports whether the work may go on.
func (d *diagram) spend(steps int) bool {
	d.stepsLeft -= steps
	return d.stepsLeft >= 0
}

// And returns the visitors in both sets.
func (d *diagram) And(a, b Set) Set { return d.apply(and, min(a, b), max(a, b)) }

// Or returns the visitors in either set.
func (d *diagram) Or(a, b Set) Set { return d.apply(or, min(a, b), max(a, b)) }

// Minus returns the visitors in a and not in b.
func (d *diagram) Minus(a, b Set) Set { return d.apply(minus, a, b) }

// apply combines two sets, cell by cell of the dimension nearest the root. For and and or it needs
// a <= b, so that Nobody and Everyone come first.
func (d *diagram) apply(op operator, a, b Set) Set {
	switch {
	case op == minus && (a == Nobody || a == b || b == Everyone):
		return Nobody
	case op == minus && b == Nobody, op == and && a == Nobody, op == or && a == Everyone:
		return a
	case op != minus && (a <= Everyone || a == b):
		return b
	}
	if result, ok := d.results[operation{op, a, b}]; ok {
		return result
	}
	top := d.nodes[a]
	if d.nodes[b].dimension > top.dimension {
		top = d.nodes[b]
	}
	result := d.branch(top.dimension, len(top.kids), func(cell int) Set {
		return d.apply(op, d.kid(a, top.dimension, cell), d.kid(b, top.dimension, cell))
	})
	if !d.GaveUp() {
		d.results[operation{op, a, b}] = result
	}
	return result
}

// kid returns the part of a set in one cell. A set that does not test the dimension is the same in every cell.
func (d *diagram) kid(set Set, dimension, cell int) Set {
	if n := &d.nodes[set]; n.dimension == dimension {
		return n.kids[cell]
	}
	return set
}

// branch returns the set that is kid(cell) in each cell of a dimension. It reuses an equal node if
// there is one.
func (d *diagram) branch(dimension, cells int, kid func(cell int) Set) Set {
	if !d.spend(nodeCost + cells) {
		return Nobody
	}
	kids := make([]Set, cells)
	for cell := range kids {
		kids[cell] = kid(cell)
	}
	if !slices.ContainsFunc(kids, func(k Set) bool { return k != kids[0] }) {
		return kids[0]
	}
	d.key = binary.AppendVarint(d.key[:0], int64(dimension))
	for _, k := range kids {
		d.key = binary.AppendUvarint(d.key, uint64(k))
	}
	set, ok := d.unique[string(d.key)]
	if !ok {
		set = Set(len(d.nodes)) //nolint:gosec // the budget allows far fewer than 2^32
		d.nodes = append(d.nodes, node{dimension, kids})
		d.unique[string(d.key)] = set
	}
	return set
}

// where returns the visitors in some cells of one dimension.
func (d *diagram) where(dimension int, cells []bool) Set {
	return d.branch(dimension, len(cells), func(cell int) Set {
		if cells[cell] {
			return Everyone
		}
		return Nobody
	})
}

// step is one cell of one dimension.
type step struct{ dimension, cell int }

// paths visits the ways through a set, the plainest first, until visit returns false.
func (d *diagram) paths(set Set, taken []step, visit func([]step) bool) bool {
	if set <= Everyone {
		return set == Nobody || visit(taken)
	}
	n := d.nodes[set]
	for cell, kid := range n.kids {
		if !d.paths(kid, append(taken, step{n.dimension, cell}), visit) {
			return false
		}
	}
	return true
}
