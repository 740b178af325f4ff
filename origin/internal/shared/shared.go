// Package shared reads something once for all the POPs that ask for it. After a large write
// or a restart they all want the same, and would leave the database no time for anything else.
package shared

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// readTimeout bounds a read that goes on after its callers have given up.
const readTimeout = 30 * time.Second

// Reads joins the reads of one name, and keeps the newest results. It is safe for concurrent use.
type Reads[T any] struct {
	// Room is the most that the sizes of the kept results add up to.
	Room int

	flights singleflight.Group
	mu      sync.Mutex
	kept    []result[T] // the oldest first
	used    int
}

type result[T any] struct {
	name  string
	value T
	size  int
}

// Reader reads a value, and gives its size. A value of size 0 is not kept.
type Reader[T any] func(context.Context) (value T, size int, err error)

// Get returns the named value. Other callers have it too, so it must not be changed.
func (r *Reads[T]) Get(ctx context.Context, name string, read Reader[T]) (value T, err error) {
	results := r.flights.DoChan(name, func() (any, error) {
		if value, found := r.find(name); found {
			return value, nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		value, size, err := read(ctx)
		if err == nil && size > 0 {
			r.keep(result[T]{name, value, size})
		}
		return value, err
	})
	select {
	case <-ctx.Done():
		return value, ctx.Err()
	case result := <-results:
		return result.Val.(T), result.Err
	}
}

func (r *Reads[T]) find(name string) (value T, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, kept := range r.kept {
		if kept.name == name {
			return kept.value, true
		}
	}
	return value, false
}

func (r *Reads[T]) keep(newest result[T]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = append(r.kept, newest)
	r.used += newest.size
	for r.used > r.Room {
		r.used -= r.kept[0].size
		r.kept = slices.Delete(r.kept, 0, 1)
	}
}
