package audience

import (
	"slices"
	"strings"
)

// The bounds on a description.
const (
	maxGroups  = 3
	maxClauses = 8
)

// clause allows some cells of one dimension. A group is the visitors who meet all of several
// clauses, and a description lists groups until they cover the set.
type clause struct {
	dimension *dimension
	cells     []bool
}

// Describe says who is in a set, as in "Android in AT".
func (s *Space) Describe(set Set) string {
	if text, ok := s.descriptions[set]; ok {
		return text
	}
	// A description has a small budget of its own, so that it cannot make the analysis give up.
	saved := s.stepsLeft
	defer func() { s.stepsLeft = saved }()
	s.stepsLeft = budget / 20
	var groups []string
	left := set
	for left != Nobody && len(groups) < maxGroups && !s.GaveUp() {
		clauses := s.widen(s.firstGroup(left), set)
		groups = append(groups, s.phrase(clauses))
		left = s.Minus(left, s.setOf(clauses))
	}
	if left != Nobody || s.GaveUp() {
		groups = append(groups, "others")
	}
	if s.descriptions == nil {
		s.descriptions = map[Set]string{}
	}
	s.descriptions[set] = strings.Join(groups, "; or ")
	return s.descriptions[set]
}

// firstGroup follows the first path through a set that is not empty, and makes a clause of each step.
func (s *Space) firstGroup(set Set) (clauses []clause) {
	for set > Everyone {
		n := s.nodes[set]
		set = n.kids[slices.IndexFunc(n.kids, func(kid Set) bool { return kid != Nobody })]
		c := clause{s.dimensions[n.dimension], make([]bool, len(n.kids))}
		for cell, kid := range n.kids {
			c.cells[cell] = kid == set
		}
		clauses = append(clauses, c)
	}
	return clauses
}

// setOf returns the visitors who meet all the clauses.
func (s *Space) setOf(clauses []clause) Set {
	set := Everyone
	for _, c := range slices.Backward(clauses) {
		set = s.And(set, s.where(c.dimension.index, c.cells))
	}
	return set
}

// widen makes a group as large as it can be without leaving the set, which makes it shorter to
// describe. It adds cells to each clause, and drops a clause that comes to allow every cell.
func (s *Space) widen(clauses []clause, set Set) []clause {
	for i := len(clauses) - 1; i >= 0 && len(clauses) <= 4*maxClauses; i-- {
		c := clauses[i]
		others := slices.Delete(slices.Clone(clauses), i, i+1)
		// A cell can be added unless it lets in one of these visitors.
		outside := s.Minus(s.setOf(others), set)
		wider := slices.Clone(c.cells)
		for cell, allowed := range c.cells {
			wider[cell] = allowed ||
				!s.meets(outside, func(dimension, k int) bool { return dimension != c.dimension.index || k == cell })
		}
		if s.GaveUp() {
			break
		}
		clauses[i].cells = wider
		if !slices.Contains(wider, false) {
			clauses = others
		}
	}
	return clauses
}

// meets reports whether someone in the set lies only in allowed cells.
func (d *diagram) meets(set Set, allowed func(dimension, cell int) bool) bool {
	searched := map[Set]bool{} // sets in which nobody was found
	var search func(Set) bool
	search = func(set Set) bool {
		if set <= Everyone || searched[set] {
			return set == Everyone
		}
		n := d.nodes[set]
		d.spend(len(n.kids) / 8)
		for cell, kid := range n.kids {
			if kid != Nobody && allowed(n.dimension, cell) && search(kid) {
				return true
			}
		}
		searched[set] = true
		return false
	}
	return search(set)
}
