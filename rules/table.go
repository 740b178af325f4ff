package rules

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
)

// Table is a fixed set of links. It is safe for concurrent use.
//
// It keeps its own copy of the links in a few large blocks. That frees the
// pages which loading left them scattered over, and leaves the collector little
// to follow.
type Table struct {
	seed    maphash.Seed
	slots   []slot // open addressing, at most half full
	names   []Name // those that share a key are adjacent
	links   []Link
	domains map[string]struct{}
}

type slot struct {
	hash         uint64
	first, count uint32
}

type tableKey struct{ domain, folded string }

// NewTable returns a table of the links. No two may share a slug on one domain.
func NewTable(links []*Link) *Table {
	t := &Table{seed: maphash.MakeSeed(), links: compact(links), domains: map[string]struct{}{}}
	groups, total := make(map[tableKey][]Name, len(links)), 0
	keys := make([]tableKey, 0, len(links))
	for i := range t.links {
		link := &t.links[i]
		if link.Domain() != "" {
			t.domains[link.Domain()] = struct{}{}
		}
		for _, name := range link.Names() {
			key := tableKey{link.Domain(), Fold(name.Slug)}
			if groups[key] == nil {
				keys = append(keys, key)
			}
			groups[key], total = append(groups[key], name), total+1
		}
	}
	t.slots, t.names = make([]slot, 2<<bits.Len(uint(len(keys)))), make([]Name, 0, total)
	for _, key := range keys {
		hash := t.hash(key.domain, key.folded)
		i := t.home(hash)
		for t.slots[i].count != 0 {
			i = t.home(i + 1)
		}
		t.slots[i] = slot{hash, uint32(len(t.names)), uint32(len(groups[key]))} //nolint:gosec // far fewer than 2^32 names fit in memory
		t.names = append(t.names, groups[key]...)
	}
	return t
}

func compact(links []*Link) []Link {
	texts := make([]string, len(links))
	for i, link := range links {
		texts[i] = string(link.texts)
	}
	block, copies := packed(strings.Join(texts, "")), make([]Link, len(links))
	for i, link := range links {
		copies[i] = *link
		copies[i].texts, block = block[:len(link.texts)], block[len(link.texts):]
	}
	return copies
}

func (t *Table) hash(domain, key string) uint64 {
	hash := maphash.String(t.seed, key)
	if domain != "" {
		hash ^= bits.RotateLeft64(maphash.String(t.seed, domain), 17)
	}
	return hash
}

func (t *Table) home(hash uint64) uint64 { return hash & uint64(len(t.slots)-1) } //nolint:gosec // never empty

// Find implements Finder. It never fails.
func (t *Table) Find(domain, key string) ([]Name, error) {
	hash := t.hash(domain, key)
	for i := t.home(hash); t.slots[i].count != 0; i = t.home(i + 1) {
		if s := t.slots[i]; s.hash == hash {
			names := slices.Clip(t.names[s.first:][:s.count])
			if first := names[0]; first.Link.Domain() == domain && (strings.EqualFold(first.Slug, key) || Fold(first.Slug) == key) {
				return names, nil
			}
		}
	}
	return nil, nil
}

// HasDomain implements Finder.
func (t *Table) HasDomain(domain string) bool {
	_, ok := t.domains[domain]
	return ok
}

// Len returns the number of links.
func (t *Table) Len() int { return len(t.links) }

// Link returns the table's copy of the i'th link that it was made from.
func (t *Table) Link(i int) *Link { return &t.links[i] }
