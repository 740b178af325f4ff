package rules

import (
	"hash/maphash"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strings"
)

// Table is a fixed set of links. It is safe for concurrent use.
//
// It keeps its own copy of the links in a few large blocks. That frees the
// pages which loading left them scattered over, and leaves the garbage collector
// few pointers to follow.
type Table struct {
	seed    maphash.Seed
	slots   []slot   // open addressing, at most two thirds full
	shared  [][]Name // the names of the few keys that have several
	links   []Link
	domains map[string]struct{}
	// patterns is keyed by their text, for Named.
	patterns map[tableKey]*Link
}

// slot holds its first name inline, which saves each lookup a cache miss.
type slot struct {
	first [1]Name
	hash  uint32
	// shared is 0 if the key has one name, else its index in Table.shared plus 1.
	shared uint32
}

type tableKey struct{ domain, folded string }

// NewTable returns a table of the links. No two may share a slug on one domain.
func NewTable(links []*Link) *Table {
	t := &Table{seed: maphash.MakeSeed(), links: compact(links), domains: map[string]struct{}{}}
	t.patterns = map[tableKey]*Link{}
	names := 0
	patterns := map[string][]*Link{}
	for i := range t.links {
		link := &t.links[i]
		if link.Domain() != "" {
			t.domains[link.Domain()] = struct{}{}
		}
		switch {
		case link.IsPattern():
			patterns[link.Domain()] = append(patterns[link.Domain()], link)
			t.patterns[tableKey{link.Domain(), link.Slug()}] = link
		case link.extra != nil:
			names += 1 + len(link.extra.aliases)
		default:
			names++
		}
	}
	t.slots = make([]slot, (names+len(patterns))*3/2+1)
	for i := range t.links {
		if link := &t.links[i]; !link.IsPattern() {
			for _, name := range link.Names() {
				t.file(Fold(name.Slug), name)
			}
		}
	}
	for _, links := range patterns {
		standIn, _ := NamesUnder(PatternsKey, links) // the limits are the loader's to hold
		t.file(PatternsKey, standIn[0])
	}
	for i := range t.shared {
		t.shared[i] = slices.Clip(t.shared[i])
	}
	return t
}

// file adds a name under its key, after any that are there.
func (t *Table) file(key string, name Name) {
	domain := name.Link.Domain()
	i, hash := t.home(domain, key)
	for ; t.slots[i].first[0].Link != nil; i = t.after(i) {
		s := &t.slots[i]
		first := s.first[0]
		if s.hash != hash || Fold(first.Slug) != key || first.Link.Domain() != domain {
			continue
		}
		if s.shared == 0 {
			t.shared = append(t.shared, []Name{first})
			s.shared = uint32(len(t.shared)) //nolint:gosec // far fewer than 2^32 names fit in memory
		}
		t.shared[s.shared-1] = append(t.shared[s.shared-1], name)
		return
	}
	t.slots[i] = slot{first: [1]Name{name}, hash: hash}
}

func compact(links []*Link) []Link {
	texts := make([]string, len(links))
	for i, link := range links {
		texts[i] = string(link.texts)
	}
	block := packed(strings.Join(texts, ""))
	copies := make([]Link, len(links))
	for i, link := range links {
		copies[i] = *link
		copies[i].texts = block[:len(link.texts)]
		block = block[len(link.texts):]
	}
	return copies
}

// home returns the first slot to try for a key, and the hash that its slot holds.
func (t *Table) home(domain, key string) (int, uint32) {
	hash := maphash.String(t.seed, key)
	if domain != "" {
		hash ^= bits.RotateLeft64(maphash.String(t.seed, domain), 17)
	}
	i, _ := bits.Mul64(hash, uint64(len(t.slots)))
	return int(i), uint32(hash) //nolint:gosec // an index, and the low half
}

func (t *Table) after(i int) int {
	i++
	if i == len(t.slots) {
		return 0
	}
	return i
}

// Find implements Finder. It never fails.
func (t *Table) Find(domain, key string) ([]Name, error) {
	for i, hash := t.home(domain, key); t.slots[i].first[0].Link != nil; i = t.after(i) {
		s := &t.slots[i]
		if name := s.first[0]; s.hash != hash || !foldsTo(name.Slug, key) || name.Link.Domain() != domain {
			continue
		}
		if s.shared != 0 {
			return t.shared[s.shared-1], nil
		}
		return s.first[:], nil
	}
	return nil, nil
}

func foldsTo(slug, key string) bool { return strings.EqualFold(slug, key) || Fold(slug) == key }

// Named returns the link with exactly that slug, alias or pattern on a domain, or nil.
func (t *Table) Named(domain, slug string) *Link {
	key := KeyOf(slug)
	if key == PatternsKey {
		return t.patterns[tableKey{domain, slug}]
	}
	names, _ := t.Find(domain, key)
	for _, name := range names {
		if name.Slug == slug {
			return name.Link
		}
	}
	return nil
}

// Patterns returns a domain's patterns, from the best to the worst. Do not change the slice.
func (t *Table) Patterns(domain string) []*Link {
	names, _ := t.Find(domain, PatternsKey)
	if len(names) == 0 {
		return nil
	}
	return names[0].Link.extra.index.links
}

// HasDomain implements Finder.
func (t *Table) HasDomain(domain string) bool {
	_, ok := t.domains[domain]
	return ok
}

// Domains returns the domains for which HasDomain is true, in no order.
func (t *Table) Domains() iter.Seq[string] { return maps.Keys(t.domains) }

// Len returns the number of links.
func (t *Table) Len() int { return len(t.links) }

// Link returns the table's copy of the i'th link that it was made from.
func (t *Table) Link(i int) *Link { return &t.links[i] }
