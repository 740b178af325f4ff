package runtime

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/turnout-edge/turnout/rules"
)

const (
	buckets          = 128
	listedPerBucket  = 8
	waitingPerBucket = 512
	// maxMissingText is how much of a host and path is kept.
	maxMissingText = 256
)

// missingPaths counts the paths that found no link, in a table of fixed size. It is safe
// for concurrent use, and its zero value is empty.
//
// A scan asks for each made-up path once, and a real typo is asked for again and
// again. So a path takes another's place only when it has been asked for more
// often. Until then it is counted by its hash alone, which costs 8 bytes.
type missingPaths struct{ buckets [buckets]pathBucket }

type pathBucket struct {
	mu      sync.Mutex
	listed  [listedPerBucket]listedPath
	waiting [waitingPerBucket]waitingPath
}

type listedPath struct {
	hash, count uint64
	// text has the domain, and then the path.
	text              [maxMissingText]byte
	domainEnd, length int
}

// waitingPath is a path that is not listed yet.
type waitingPath struct{ hash, count uint32 }

var pathSeed = maphash.MakeSeed()

// add counts one request, without allocating. domain is "" for a host without links of its own.
func (t *missingPaths) add(domain, path string) {
	domain = domain[:min(len(domain), maxMissingText/2)]
	path = path[:min(len(path), maxMissingText-len(domain))]
	hash := maphash.String(pathSeed, path) + 31*maphash.String(pathSeed, domain)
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
		*w = waitingPath{hash: short}
	}
	w.count++
	if count := uint64(w.count); count > least.count {
		*w = waitingPath{}
		least.hash, least.count = hash, count
		least.domainEnd = copy(least.text[:], domain)
		least.length = least.domainEnd + copy(least.text[least.domainEnd:], path)
	}
}

// missingRow is a path, and how often it was asked for at least.
type missingRow struct {
	Domain string `json:"domain,omitempty"`
	Path   string `json:"path"`
	Count  uint64 `json:"count"`
}

// rows returns the listed paths, the most asked first.
func (t *missingPaths) rows() []missingRow {
	rows := []missingRow{}
	for i := range t.buckets {
		b := &t.buckets[i]
		b.mu.Lock()
		for j := range b.listed {
			if e := &b.listed[j]; e.count > 0 {
				rows = append(rows, missingRow{string(e.text[:e.domainEnd]), string(e.text[e.domainEnd:e.length]), e.count})
			}
		}
		b.mu.Unlock()
	}
	slices.SortFunc(rows, func(a, b missingRow) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Domain+a.Path, b.Domain+b.Path))
	})
	return rows
}

// noteMissing counts the request's path if no link but not_found has it.
func (s *Server) noteMissing(r *rules.Request, d *rules.Decision) {
	found := d.Link != nil && d.Link.Slug() != rules.NotFoundSlug
	if found || d.Err != nil || isSiteFile(r) {
		return
	}
	domain := rules.CanonicalHost(r.Host)
	if !s.links.HasDomain(domain) {
		domain = ""
	}
	s.missing.add(domain, r.Path)
}

func (s *Server) listMissing(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	list := map[string][]missingRow{"paths": s.missing.rows()}
	_ = json.NewEncoder(w).Encode(list) // fails only if the client has left
}
