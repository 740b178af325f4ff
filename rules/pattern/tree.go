package pattern

import (
	"fmt"
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
)

// The limits of one tree.
const (
	MaxPatterns = 50_000
	// MaxAlike bounds the patterns that end at one node, and so are tried one by one.
	MaxAlike = 128
)

// maxPrefix is how much of the text before a capture the tree sorts by.
const maxPrefix = 63

// Tree finds the few patterns that could match a path, however many it holds.
// It knows each by the order in which it was added. Its zero value is empty.
//
// It sorts patterns by their literal segments, and by the text before the first
// capture of any other segment. Pattern.Match has the last word, so the tree
// keeps only hashes. That makes it small, and a step through it one cache miss.
type Tree struct {
	nodes map[nodeID]node
	// earlier links the patterns of each list: it has, for each pattern, the one
	// that was added to the same list before it.
	earlier []list
}

// nodeID is a hash of the steps that lead to a node. The root's is 0.
type nodeID uint64

// node stands for the patterns that agree on their first few segments.
type node struct {
	// prefixLengths has bit n set if a step leads on by a prefix of n bytes.
	prefixLengths uint64
	// ending has the patterns without a rest that end here. open has those that
	// may match any path which gets here, because their rest comes next.
	ending, open list
}

// list is the number of its newest pattern plus 1, or 0 if it is empty.
type list int32

var seed = maphash.MakeSeed()

// child returns the node that is reached by a whole segment, or by a prefix of one.
func (id nodeID) child(text string, isPrefix bool) nodeID {
	hash := nodeID(maphash.String(seed, text)) + id*0x9E3779B97F4A7C15
	if isPrefix {
		return ^hash
	}
	return hash
}

// Add adds a pattern. An error says that the tree is now past one of its limits.
func (t *Tree) Add(p *Pattern) error {
	if t.nodes == nil {
		t.nodes = map[nodeID]node{}
	}
	id := t.makePath(p)
	n := t.nodes[id]
	home := &n.ending
	if p.RestAt >= 0 {
		home = &n.open
	}
	t.earlier = append(t.earlier, *home)
	*home = list(len(t.earlier)) //nolint:gosec // far fewer than 2^31 patterns fit in memory
	t.nodes[id] = n
	switch {
	case len(t.earlier) > MaxPatterns:
		return fmt.Errorf("a domain has at most %d patterns", MaxPatterns)
	case t.isLonger(*home, MaxAlike):
		return fmt.Errorf("more than %d patterns differ from this one only in their captures and in the text "+
			"after those, so each would have to be tried in turn; join some with | in one expression", MaxAlike)
	}
	return nil
}

// makePath makes the nodes on the way to a pattern's own, and returns that one.
func (t *Tree) makePath(p *Pattern) (id nodeID) {
	for i := range p.Segments {
		text := p.Segments[i].Parts[0].Literal
		isPrefix := p.Segments[i].Kind != Text
		if i == p.RestAt && text == "" {
			break
		}
		parent := t.nodes[id]
		if isPrefix {
			text = text[:min(len(text), maxPrefix)]
			parent.prefixLengths |= 1 << len(text)
		}
		t.nodes[id] = parent
		id = id.child(text, isPrefix)
		if i == p.RestAt {
			break
		}
	}
	return id
}

func (t *Tree) isLonger(l list, limit int) bool {
	for ; l != 0 && limit > 0; limit-- {
		l = t.earlier[l-1]
	}
	return l != 0
}

// AppendCandidates appends the numbers of the patterns that could match, in order.
func (t *Tree) AppendCandidates(found []int, path *Path) []int {
	start := len(found)
	found = t.appendBelow(found, 0, path, path.folded)
	slices.Sort(found[start:])
	return found
}

// appendBelow collects from a node, and from those that the rest of the path leads to.
func (t *Tree) appendBelow(found []int, id nodeID, whole *Path, path string) []int {
	n, exists := t.nodes[id]
	if !exists || whole.TooCostly() {
		return found
	}
	found = t.appendList(found, n.open)
	if path == "" {
		return t.appendList(found, n.ending)
	}
	segment, rest, _ := strings.Cut(path, "/")
	whole.SpendScan(len(segment))
	found = t.appendBelow(found, id.child(segment, false), whole, rest)
	for lengths := n.prefixLengths; lengths != 0; lengths &= lengths - 1 {
		if length := bits.TrailingZeros64(lengths); length <= len(segment) {
			found = t.appendBelow(found, id.child(segment[:length], true), whole, rest)
		}
	}
	return found
}

func (t *Tree) appendList(found []int, l list) []int {
	for ; l != 0; l = t.earlier[l-1] {
		found = append(found, int(l-1))
	}
	return found
}
