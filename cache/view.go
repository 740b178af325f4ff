package cache

import (
	"maps"
	"slices"
	"sync"

	"github.com/turnout-edge/turnout/origin"
)

// view is what the process knows of the origin, as of its last good poll.
type view struct {
	// epoch is "" until the first poll.
	epoch string
	// epochGeneration counts the epochs that this process has seen. Entries carry
	// it, because it is cheaper to compare than the epoch.
	epochGeneration int
	// cursor is the newest revision whose changes are all in floors.
	cursor int64
	floors *floors
	// domains is nil while they are unknown.
	domains map[string]bool
	// polledAt is when the poll was sent, in Unix nanoseconds.
	polledAt int64
}

// current reports whether an entry was read after its key's last known change.
// The package's guarantee rests on this check; feed.go has a worked example.
func (v *view) current(e *entry) bool {
	if e.epochGeneration != v.epochGeneration {
		return e.epochGeneration > v.epochGeneration // it is of the next epoch, which is being loaded
	}
	if e.asOf >= v.cursor {
		return true
	}
	floor, _ := v.floors.of(e.hash)
	return e.asOf >= floor
}

// maxFloors is a little above the most that the origin replays, and takes about 35 MB
// for each million.
const maxFloors = 2_400_000

// floors holds, for each key that has changed, the revision of its last change.
// Only the goroutine that follows the feed writes to it.
type floors struct {
	mu sync.RWMutex
	// base is the least floor of any key. Changes up to it are not listed in byKey,
	// so any key may have had one.
	base int64
	// byKey is keyed by a 64-bit hash. Two keys with one hash share the higher
	// floor, which costs a reload and never serves an old link.
	byKey map[uint64]change
	// whole is set while byKey has every key that the origin has.
	whole bool
	limit int
}

type floor struct {
	hash uint64
	last change
}

// change is a revision, doubled, plus one if it deleted the key. So millions of them take one word each.
type change int64

func changeOf(c origin.Change) change {
	if c.Deleted {
		return change(c.Revision<<1 | 1)
	}
	return change(c.Revision << 1)
}

func (c change) revision() int64 { return int64(c >> 1) }
func (c change) deleted() bool   { return c&1 == 1 }

func newFloors() *floors { return &floors{byKey: map[uint64]change{}, limit: maxFloors} }

// of returns a key's floor, and whether the feed has named the key.
func (f *floors) of(hash uint64) (floor int64, named bool) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	last, named := f.byKey[hash]
	return max(last.revision(), f.base), named
}

// rulesOut reports whether the key certainly did not exist at the cursor.
func (f *floors) rulesOut(hash uint64) bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	last, named := f.byKey[hash]
	return f.whole && (!named || last.deleted())
}

func (f *floors) raise(changes []floor, base int64, whole bool) {
	for chunk := range slices.Chunk(changes, 1024) { // lookups get a turn in between
		f.mu.Lock()
		for _, raised := range chunk {
			f.byKey[raised.hash] = max(f.byKey[raised.hash], raised.last)
		}
		f.mu.Unlock()
	}
	kept := f.byKey
	if len(kept) > f.limit {
		// Dropping the oldest raises the base, which only makes entries stricter.
		sorted := slices.Sorted(maps.Values(kept))
		base = max(base, sorted[len(sorted)-f.limit*3/4].revision())
		whole = false
		kept = map[uint64]change{}
		for hash, last := range f.byKey {
			if last.revision() > base {
				kept[hash] = last
			}
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.byKey = kept
	f.base = max(f.base, base)
	f.whole = f.whole && whole
}
