// Package missing counts the paths that found no link, in a table of fixed size.
//
// A scan asks for each made-up path once, and a real typo is asked for again and
// again. So a path takes another's place only when it has been asked for more
// often. Until then it is counted by its hash alone, which costs 8 bytes.
package missing

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
)

const (
	buckets          = 128
	listedPerBucket  = 8
	waitingPerBucket = 512
	// maxText is how much of a host and path is kept.
	maxText = 256
)

// Table is safe for concurrent use. Its zero value is empty.
type Table struct{ buckets [buckets]bucket }

type bucket struct {
	mu      sync.Mutex
	listed  [listedPerBucket]entry
	waiting [waitingPerBucket]waiter
}

type entry struct {
	hash, count uint64
	// text has the domain, and then the path.
	text              [maxText]byte
	domainEnd, length int
}

// waiter is a path that is not listed yet.
type waiter struct{ hash, count uint32 }

var seed = maphash.MakeSeed()

// Add counts one request, without allocating. domain is "" for a host without links of its own.
func (t *Table) Add(domain, path string) {
	domain = domain[:min(len(domain), maxText/2)]
	path = path[:min(len(path), maxText-len(domain))]
	hash := maphash.String(seed, path) + 31*maphash.String(seed, domain)
	b := &t.buckets[hash%buckets]
	b.mu.Lock()
	defer b.mu.Unlock()
	least := &b.listed[0]
	for i := range b.listed {
		e := &b.listed[i]
		if e.hash == hash {
			e.count++
			return
		}
		if e.count < least.count {
			least = e
		}
	}
	w := &b.waiting[hash/buckets%waitingPerBucket]
	if short := uint32(hash >> 32); w.hash != short {
		*w = waiter{hash: short}
	}
	w.count++
	if count := uint64(w.count); count > least.count {
		*w = waiter{}
		least.hash, least.count = hash, count
		least.domainEnd = copy(least.text[:], domain)
		least.length = least.domainEnd + copy(least.text[least.domainEnd:], path)
	}
}

// Row is a path, and how often it was asked for at least.
type Row struct {
	Domain string `json:"domain,omitempty"`
	Path   string `json:"path"`
	Count  uint64 `json:"count"`
}

// Rows returns the listed paths, the most asked first.
func (t *Table) Rows() []Row {
	rows := []Row{}
	for i := range t.buckets {
		b := &t.buckets[i]
		b.mu.Lock()
		for j := range b.listed {
			if e := &b.listed[j]; e.count > 0 {
				rows = append(rows, Row{string(e.text[:e.domainEnd]), string(e.text[e.domainEnd:e.length]), e.count})
			}
		}
		b.mu.Unlock()
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Domain+a.Path, b.Domain+b.Path))
	})
	return rows
}
