// Package memo remembers the results of slow pure functions in a fixed amount
// of memory, whatever keys visitors make up.
package memo

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// ways is how many neighbouring slots a key may live in.
const ways = 4

// Table is a lock-free, set-associative cache from text to V.
// The caller bounds the length of the keys.
type Table[V any] struct {
	seed  maphash.Seed
	slots []atomic.Pointer[entry[V]]
	// seen holds the hash of the last miss at each slot. A key evicts another only on its second miss,
	// so in a full table a stream of one-off keys neither allocates nor evicts.
	seen []atomic.Uint64
}

type entry[V any] struct {
	hash  uint64
	key   string
	value V
}

// New returns a table that holds about size results.
func New[V any](size int) *Table[V] {
	size = max(size/ways, 1) * ways
	return &Table[V]{
		seed:  maphash.MakeSeed(),
		slots: make([]atomic.Pointer[entry[V]], size),
		seen:  make([]atomic.Uint64, size),
	}
}

// Get returns compute(key), from memory if it can. The key may point into a
// buffer that is reused later; the result of compute must not.
func (t *Table[V]) Get(key string, compute func(string) V) V {
	hash := maphash.String(t.seed, key)
	// The high half of the hash picks a group of slots: multiplying and shifting scales it to the
	// number of groups without a division. The hash also picks the key's home slot in the group.
	first := int((hash >> 32) * uint64(len(t.slots)/ways) >> 32 * ways)
	target := first + int(hash%ways)
	home := target
	for step := range ways {
		// Most keys are at home, and each other slot that is looked at may miss the CPU's cache.
		i := first + (home+step)%ways
		switch e := t.slots[i].Load(); {
		case e == nil && t.slots[target].Load() != nil:
			target = i
		case e != nil && e.hash == hash && e.key == key:
			return e.value
		}
	}
	value := compute(key)
	// A free slot is taken at once. Another key is evicted only if this key also missed here last time.
	if t.slots[target].Load() == nil || t.seen[home].Swap(hash) == hash {
		t.slots[target].Store(&entry[V]{hash, strings.Clone(key), value})
	}
	return value
}
