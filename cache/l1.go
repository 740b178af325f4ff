package cache

import (
	"errors"
	"sync"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
)

const (
	minL1Size = 1 << 20
	// absenceShare of the budget holds not-founds: one part in 16. They are cached
	// apart, so that a scan of made-up slugs cannot push out a link.
	absenceShare = 16
	// entryOverhead is an entry itself, and its place in ristretto's two maps.
	entryOverhead = 320
	// The frequency counters cost about 6 bytes each, and there are ten for each
	// typical entry that fits.
	bytesPerCounter = 128
	counterShare    = 20
)

// l1 is the compiled links in memory.
type l1 struct {
	links, absences *ristretto.Cache[uint64, *entry]
	// patterns maps a hash to the entry of a domain's patterns. Those are never
	// evicted: one entry may be larger than the budget, and take seconds to compile.
	patterns sync.Map
	// writing is held from a look at what a key holds until its new entry is stored.
	writing sync.Mutex
}

func newL1(size int64) (*l1, error) {
	if size < minL1Size {
		return nil, errors.New("the L1 size is at least 1 MiB")
	}
	part := func(bytes int64) (*ristretto.Cache[uint64, *entry], error) {
		return ristretto.NewCache(&ristretto.Config[uint64, *entry]{
			NumCounters:        bytes / bytesPerCounter,
			MaxCost:            bytes - bytes/counterShare,
			BufferItems:        64,
			IgnoreInternalCost: true,
		})
	}
	links, err := part(size - size/absenceShare)
	if err != nil {
		return nil, err
	}
	absences, err := part(size / absenceShare)
	return &l1{links: links, absences: absences}, err
}

// cost is what an entry takes of the process's memory. The collector lets the
// heap grow by half before it runs, so that is charged too.
func (e *entry) cost() int64 {
	return int64(entryOverhead+len(e.key.Domain)+len(e.key.Slug)+e.size) * 3 / 2
}

func (l *l1) cacheFor(e *entry) *ristretto.Cache[uint64, *entry] {
	if e.absent() && !e.keptAsLink.Load() {
		return l.absences
	}
	return l.links
}

// link returns what is held for a key among the links, which may be another key's entry.
func (l *l1) link(key origin.Key, hash uint64) (*entry, bool) {
	if key.Slug != rules.PatternsKey {
		return l.links.Get(hash)
	}
	held, _ := l.patterns.Load(hash)
	e, ok := held.(*entry)
	return e, ok
}

// held returns the key's entry among the links, or nil.
func (l *l1) held(key origin.Key, hash uint64) *entry {
	if e, ok := l.link(key, hash); ok && e.key == key {
		return e
	}
	return nil
}

// put offers an entry to ristretto, and waits until it is stored or refused. Set
// is asynchronous, and a request that came before it finished would load the key again.
func (l *l1) put(e *entry) {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.set(e)
	l.cacheFor(e).Wait()
}

// set never lets a slow answer replace a newer one: the origin may be gone by the next request.
func (l *l1) set(e *entry) {
	if held := l.held(e.key, e.hash); held != nil && held.newerThan(e) {
		return
	}
	if e.key.Slug == rules.PatternsKey {
		l.patterns.Store(e.hash, e)
		return
	}
	target := l.cacheFor(e)
	target.Set(e.hash, e, e.cost())
	if target == l.absences {
		l.links.Del(e.hash)
	}
}

// fill stores the entries that evict no other, and returns the rest.
func (l *l1) fill(entries []*entry) (rest []*entry) {
	l.writing.Lock()
	defer l.writing.Unlock()
	room := l.links.RemainingCost()
	for _, e := range entries {
		switch held := l.held(e.key, e.hash); {
		case e.key.Slug == rules.PatternsKey:
		case held != nil:
			room += held.cost() - e.cost()
		case e.cost() <= room:
			room -= e.cost()
		default:
			rest = append(rest, e)
			continue
		}
		l.set(e)
	}
	l.links.Wait()
	return rest
}

// forceAdmit stores an entry that nobody has asked for yet. When it is full,
// ristretto admits only a key that is read more often than the one that it would
// evict, so this reads the key many times first.
func (l *l1) forceAdmit(e *entry) {
	for range 8 {
		if _, held := l.cacheFor(e).Get(e.hash); held {
			return
		}
		for range 128 {
			l.cacheFor(e).Get(e.hash)
		}
		l.put(e)
	}
}

// drop frees the room of a key's entry.
func (l *l1) drop(hash uint64) {
	l.links.Del(hash)
	l.patterns.Delete(hash)
}

// dropBefore frees the room of the entries of earlier generations.
func (l *l1) dropBefore(generation int) {
	l.writing.Lock()
	defer l.writing.Unlock()
	var old []uint64
	note := func(e *entry) (stop bool) {
		if e.epochGeneration < generation {
			old = append(old, e.hash)
		}
		return false
	}
	l.links.IterValues(note)
	l.patterns.Range(func(_, held any) bool { return !note(held.(*entry)) })
	for _, hash := range old {
		l.drop(hash)
	}
	l.links.Wait()
}

// mostEntries is more than can ever be held.
func (l *l1) mostEntries() int { return int(l.links.MaxCost() / new(entry).cost()) }

func (l *l1) budget() int64 { return l.links.MaxCost() + l.absences.MaxCost() }
func (l *l1) used() int64   { return l.budget() - l.links.RemainingCost() - l.absences.RemainingCost() }

func (l *l1) close() {
	l.links.Close()
	l.absences.Close()
}
