package service

import (
	"encoding/binary"
	"hash/maphash"
	"runtime"
	"sync"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/packed"
	"github.com/turnout-edge/turnout/origin/store"
)

// The most operations, and bytes of their links, that wait to be compiled.
const (
	waitingOperations = 1000
	waitingBytes      = 4 << 20
)

// operation is one link of a write of many. Its fields are exported for packed.List.
type operation struct {
	ID store.ID
	// Draft is nil for a deletion.
	Draft *draft
	// Replaces is what must be stored now, for the writes that demand something.
	Replaces          *api.Version
	Overwrite, Settle bool
	// created is set by a restore or a revert.
	created time.Time
}

// operations takes in the links of a write as they arrive, before the write lock is taken.
// It compiles them on every core, and keeps them compressed.
type operations struct {
	packed.List[operation]
	ids      idSet
	problems problems

	compile      func(store.ID, []byte) (*draft, []api.Problem)
	waiting      []waitingOperation
	waitingBytes int
}

type waitingOperation struct {
	operation
	wanted   *api.Version
	problems []api.Problem
}

// gather returns the operations that read adds, with their drafts.
func (s *Service) gather(job *write, verbatim bool, read func(*operations) error) (*operations, error) {
	all := &operations{ids: idSet{}}
	all.compile = func(id store.ID, body []byte) (*draft, []api.Problem) {
		return s.compile(id, body, verbatim, job.unsupported)
	}
	if err := read(all); err != nil {
		return nil, err
	}
	all.compileWaiting()
	return all, all.problems.refuse(api.Invalid)
}

// add takes an operation, and the version that it stores, which is nil for a deletion.
func (o *operations) add(op operation, wanted *api.Version) {
	if o.ids.has(op.ID) {
		o.problems.add(api.Problem{Link: api.ID(op.ID), Field: "slug", Message: "it is given twice"})
		return
	}
	o.ids.add(op.ID)
	o.waiting = append(o.waiting, waitingOperation{operation: op, wanted: wanted})
	if wanted != nil {
		o.waitingBytes += len(wanted.Link)
	}
	if len(o.waiting) == waitingOperations || o.waitingBytes >= waitingBytes {
		o.compileWaiting()
	}
}

func (o *operations) compileWaiting() {
	onEveryCore(len(o.waiting), func(i int) {
		op := &o.waiting[i]
		if op.wanted == nil {
			return
		}
		if op.Draft, op.problems = o.compile(op.ID, op.wanted.Link); op.Draft != nil {
			op.Draft.Owner = op.wanted.Owner
			op.Draft.EditedBy = op.wanted.EditedBy
			op.Draft.CreatedAt = op.created
		}
	})
	for _, op := range o.waiting {
		o.problems.add(op.problems...)
		o.Add(op.operation, specBytes(op.Draft.link()))
	}
	o.waiting = nil
	o.waitingBytes = 0
}

// onEveryCore calls job with each number below count.
func onEveryCore(count int, job func(i int)) {
	cores := min(runtime.GOMAXPROCS(0), count)
	var workers sync.WaitGroup
	for first := range cores {
		workers.Go(func() {
			for i := first; i < count; i += cores {
				job(i)
			}
		})
	}
	workers.Wait()
}

func specBytes(link *store.Link) int {
	if link == nil {
		return 0
	}
	return len(link.Spec)
}

func idsOf(batch []operation) []store.ID {
	ids := make([]store.ID, len(batch))
	for i, op := range batch {
		ids[i] = op.ID
	}
	return ids
}

// idSet is a set of links. It keeps 96 bits of a hash of each, which take far less memory than its name.
type idSet map[[12]byte]struct{}

var idSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func hashOf(id store.ID) [12]byte {
	var hash [16]byte
	binary.LittleEndian.PutUint64(hash[:], maphash.Comparable(idSeeds[0], id))
	binary.LittleEndian.PutUint64(hash[8:], maphash.Comparable(idSeeds[1], id))
	return [12]byte(hash[:])
}

func (s idSet) add(id store.ID) { s[hashOf(id)] = struct{}{} }

func (s idSet) has(id store.ID) bool {
	_, found := s[hashOf(id)]
	return found
}
