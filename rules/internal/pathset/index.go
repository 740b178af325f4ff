package pathset

import (
	"slices"
	"sort"
	"strings"

	"github.com/turnout-edge/turnout/rules/pattern"
)

// outline is what a set's literal text says of its paths. Sets whose outlines
// disagree have no path in common.
type outline struct {
	segments []segmentOutline
	// open is set if more segments may follow, and trailing if those hold only punctuation.
	open, trailing bool
}

type segmentOutline struct {
	// start is how the segment starts, loosely, or all of it if whole is set.
	start string
	whole bool
	// end is how it ends, in the letter case of patterns. A slug leaves it empty.
	end string
}

func outlineOf(p *pattern.Pattern) outline {
	o := outline{open: p.RestAt >= 0}
	for i, segment := range p.Segments {
		s := segmentOutline{start: loosely(segment.Parts[0].Literal), whole: segment.Kind == pattern.Text}
		if i == p.RestAt {
			if segment.Kind != pattern.Rest {
				o.segments = append(o.segments, s)
			}
			break
		}
		s.end = decompose(segment.Parts[len(segment.Parts)-1].Literal)
		o.segments = append(o.segments, s)
	}
	return o
}

// outlineOfSlug is open, because even a plain slug forgives /./ after it.
func outlineOfSlug(slug string) outline {
	o := outline{open: true}
	if key := loosely(slug); key != "" {
		for segment := range strings.SplitSeq(key, "/") {
			o.segments = append(o.segments, segmentOutline{start: loosely(segment), whole: true})
		}
	}
	return o
}

func (s segmentOutline) hasText() bool { return s.start != "" }

func (o *outline) agrees(other *outline) bool {
	if len(o.segments) > len(other.segments) {
		o, other = other, o
	}
	if !o.open && len(o.segments) < len(other.segments) {
		return false
	}
	if o.trailing && slices.ContainsFunc(other.segments[len(o.segments):], segmentOutline.hasText) {
		return false
	}
	for i, a := range o.segments {
		b := other.segments[i]
		starts := a.start == b.start || !a.whole && strings.HasPrefix(b.start, a.start) ||
			!b.whole && strings.HasPrefix(a.start, b.start)
		if !starts || !strings.HasSuffix(a.end, b.end) && !strings.HasSuffix(b.end, a.end) {
			return false
		}
	}
	return true
}

// Index finds the few sets that may overlap another, however many it holds. It
// sorts them as it is asked, so it serves one goroutine at a time.
type Index struct {
	sets []*Set
	root branch
}

// branch is some sets that may agree on the segments before one, to be sorted by that one.
type branch struct {
	members []int
	// The rest is filled in on the first visit. The members that lack the segment are
	// closed or open, and the others are sorted by how it starts.
	closed, open, sorted []int
	// whole and partial lead on by that start. starting leads on to all whose start begins with the key.
	whole, partial, starting map[string]*branch
}

// NewIndex returns an index that knows each set by its place in the slice.
func NewIndex(sets []*Set) *Index {
	x := &Index{sets: sets}
	for i := range sets {
		x.root.members = append(x.root.members, i)
	}
	return x
}

// Near returns, in order, the sets that may have a path in common with s. The others have none.
func (x *Index) Near(s *Set) []int {
	near := slices.DeleteFunc(x.collect(nil, &x.root, &s.outline, 0), func(i int) bool {
		return !s.outline.agrees(&x.sets[i].outline)
	})
	slices.Sort(near)
	return near
}

// collect appends the members of a branch that may agree with an outline from one segment on.
func (x *Index) collect(found []int, b *branch, o *outline, at int) []int {
	if b == nil {
		return found
	}
	ended := at >= len(o.segments)
	if len(b.members) <= 1 || ended && o.open && !o.trailing {
		return append(found, b.members...)
	}
	if b.whole == nil {
		x.sort(b, at)
	}
	found = append(found, b.open...)
	if ended {
		found = append(found, b.closed...)
		if !o.trailing {
			return found
		}
	}
	s := segmentOutline{whole: true}
	if !ended {
		s = o.segments[at]
	}
	for length := range len(s.start) {
		found = x.collect(found, b.partial[s.start[:length]], o, at+1)
	}
	if s.whole {
		found = x.collect(found, b.whole[s.start], o, at+1)
		return x.collect(found, b.partial[s.start], o, at+1)
	}
	if b.starting[s.start] == nil {
		from := b.sorted[sort.Search(len(b.sorted), func(i int) bool { return x.start(b.sorted[i], at) >= s.start }):]
		count := sort.Search(len(from), func(i int) bool { return !strings.HasPrefix(x.start(from[i], at), s.start) })
		b.starting[s.start] = &branch{members: from[:count]}
	}
	return x.collect(found, b.starting[s.start], o, at+1)
}

func (x *Index) sort(b *branch, at int) {
	b.whole = map[string]*branch{}
	b.partial = map[string]*branch{}
	b.starting = map[string]*branch{}
	for _, i := range b.members {
		switch o := &x.sets[i].outline; {
		case at < len(o.segments):
			children := b.partial
			if o.segments[at].whole {
				children = b.whole
			}
			start := o.segments[at].start
			if children[start] == nil {
				children[start] = &branch{}
			}
			children[start].members = append(children[start].members, i)
			b.sorted = append(b.sorted, i)
		case o.open:
			b.open = append(b.open, i)
		default:
			b.closed = append(b.closed, i)
		}
	}
	slices.SortFunc(b.sorted, func(i, j int) int { return strings.Compare(x.start(i, at), x.start(j, at)) })
}

func (x *Index) start(set, at int) string { return x.sets[set].outline.segments[at].start }
