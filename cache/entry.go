package cache

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
)

// entry is a key's compiled links, or the knowledge that it has none.
type entry struct {
	key origin.Key
	// epochGeneration is that of the view in which the entry was loaded.
	epochGeneration int
	// asOf is the origin's newest revision when the entry was read there.
	asOf int64
	// expires and delta, the time that loading it took, are in nanoseconds.
	expires, delta int64

	names []rules.Name
	// broken is why the links do not compile here, as when a plugin is missing.
	broken error
	// patterns is set for the key that holds a domain's patterns.
	patterns *patterns
	// Most keys have one name. That name and its link are stored in the entry
	// itself, and the key shares the name's text, so that a lookup has fewer
	// pointers to follow and misses the CPU's cache less often.
	onlyName [1]rules.Name
	link     rules.Link

	hash       uint64
	digest     uint64 // of the source, so that a refresh need not compile it again
	size       int
	refreshing atomic.Bool
	// keptAsLink marks a not-found that real requests depend on. It is cached
	// among the links and for as long, so that a scan cannot evict it.
	keptAsLink atomic.Bool
}

func (e *entry) absent() bool { return len(e.names) == 0 && e.broken == nil }

func (e *entry) newerThan(other *entry) bool {
	return cmp.Or(cmp.Compare(e.epochGeneration, other.epochGeneration), cmp.Compare(e.asOf, other.asOf)) > 0
}

func (e *entry) setNames(names []rules.Name) *entry {
	e.names = names
	if len(names) == 1 {
		e.link = *names[0].Link
		e.onlyName[0] = rules.Name{Slug: names[0].Slug, Link: &e.link}
		e.names = e.onlyName[:]
		if e.onlyName[0].Slug == e.key.Slug {
			e.key.Slug = e.onlyName[0].Slug
		}
	}
	return e
}

// refreshDue is XFetch (Vattani, Chierichetti and Lowenstein) with beta 1: refresh when
// now - delta*ln(rand) >= expires. A hot key is refreshed just before it expires,
// the sooner the longer it took to load.
func refreshDue(now, expires, delta int64) bool {
	// Past 20 deltas the chance is 1 in 500 million, and not worth a draw.
	left := expires - now
	return left <= 20*delta && float64(left) <= float64(delta)*rand.ExpFloat64() //nolint:gosec // only timing
}

// compile makes an entry of a snapshot. previous may be nil.
func (c *Cache) compile(key origin.Key, snapshot origin.Snapshot, epochGeneration int, previous *entry) *entry {
	e := &entry{key: key, hash: c.hash(key), epochGeneration: epochGeneration, asOf: snapshot.AsOf}
	for _, source := range snapshot.Links {
		e.digest += c.digest(source)
	}
	if previous != nil && previous.digest == e.digest {
		if previous.epochGeneration == epochGeneration {
			e.asOf = max(e.asOf, previous.asOf) // Redis may have read the same links earlier
		}
		e.broken = previous.broken
		e.size = previous.size
		e.patterns = previous.patterns
		e.keptAsLink.Store(previous.keptAsLink.Load())
		return e.setNames(previous.names)
	}
	var links []*rules.Link
	if key.Slug == rules.PatternsKey {
		links, e.broken = c.compilePatterns(e, snapshot.Links, previous)
	} else {
		links, e.broken = c.compileLinks(key.Domain, snapshot.Links)
	}
	if e.broken != nil {
		e.size = 256 + 2*len(e.broken.Error())
		return e
	}
	for _, link := range links {
		e.size += link.Size() + 32
	}
	names, _ := rules.NamesUnder(key.Slug, links) // the limits are the origin's to hold
	return e.setNames(names)
}

func (c *Cache) digest(source origin.Stored) uint64 {
	return maphash.Comparable(c.seed, [2]uint64{maphash.String(c.seed, source.Slug), maphash.Bytes(c.seed, source.Spec)})
}

func (c *Cache) compileLinks(domain string, sources []origin.Stored) ([]*rules.Link, error) {
	links := make([]*rules.Link, len(sources))
	for i, source := range sources {
		var err error
		if links[i], err = source.Compile(c.options.Compiler, domain); err != nil {
			return nil, fmt.Errorf("%s does not compile at this POP: %w", rules.Label(domain, source.Slug), err)
		}
	}
	return links, nil
}

func (c *Cache) setExpiry(e *entry, began time.Time) *entry {
	now := c.options.Now()
	e.expires = now.Add(c.options.L1TTL).UnixNano()
	e.delta = int64(now.Sub(began))
	return e
}
