package diff

import (
	"slices"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
)

// branchSets says who takes which branch on each side of a route. Routes share one if
// their links differ only in their destinations.
type branchSets struct {
	*audience.Space
	branches [2][]audience.Branch
	gaveUp   bool
}

// branchSetsKey has room for a link and both not_found links on each side.
type branchSetsKey [2][3]audience.Subject

// maxSharedSets bounds the memory that is spent on sharing.
const maxSharedSets = 128

func (d *differ) branchSetsOf(r *route) *branchSets {
	var key branchSetsKey
	var chains [2][]audience.Subject
	links := r.links()
	for side, chain := range r.chains {
		for i, hop := range chain {
			bucket := slices.IndexFunc(links, func(other *rules.Link) bool { return sameName(other, hop.Link) })
			key[side][i] = audience.Subject{Plan: hop.Link.Plan(), Bucket: bucket}
		}
		chains[side] = key[side][:len(chain)]
	}
	if l := d.sharedSets[key]; l != nil {
		l.Refuel()
		return l
	}
	l := &branchSets{Space: d.solver.Space(slices.Concat(chains[:]...)...)}
	for side, chain := range chains {
		l.branches[side] = l.Branches(chain...)
	}
	l.gaveUp = l.GaveUp()
	if l.gaveUp {
		l.Space, l.branches = d.solver.Space(), [2][]audience.Branch{} // frees the unfinished work
	}
	if len(d.sharedSets) == maxSharedSets {
		clear(d.sharedSets)
	}
	d.sharedSets[key] = l
	return l
}

// group is the visitors who get one response.
type group struct {
	response
	set       audience.Set
	candidate rules.Candidate
}

func (l *branchSets) groups(d *differ, r *route, side int) []group {
	groups, index := make([]group, 0, 8), map[response]int{}
	for i := range l.branches[side] {
		b := &l.branches[side][i]
		if b.Set == audience.Nobody {
			continue
		}
		g := group{response: d.respond(r, side, b), set: b.Set}
		if b.Outcome != nil {
			g.candidate = r.chains[side][b.Link]
		}
		if at, known := index[g.response]; known {
			groups[at].set = l.Or(groups[at].set, b.Set)
		} else {
			index[g.response], groups = len(groups), append(groups, g)
		}
	}
	return groups
}

// move is the visitors who may get another response than they did.
type move struct {
	set    audience.Set
	groups [2]*group
}

func (l *branchSets) moves(d *differ, r *route) (moves []move) {
	before, after := l.groups(d, r, was), l.groups(d, r, now)
	staying := make(map[response]audience.Set, len(after))
	for _, g := range after {
		staying[g.response] = g.set
	}
	for i := range before {
		left := l.Minus(before[i].set, staying[before[i].response])
		for j := 0; j < len(after) && left != audience.Nobody; j++ {
			if set := l.And(left, after[j].set); set != audience.Nobody {
				left = l.Minus(left, set)
				if !l.GaveUp() && !before[i].equivalent(after[j].response) {
					moves = append(moves, move{set, [2]*group{&before[i], &after[j]}})
				}
			}
		}
	}
	return moves
}
