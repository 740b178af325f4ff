//go:build unix

package cache

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// TestNoLookupGoesBackPastTheCursor holds the guarantee under slow fills, writes
// that never reach Redis, lost and false messages, and garbage. It fails if the
// floor check is taken out of either tier.
func TestNoLookupGoesBackPastTheCursor(t *testing.T) {
	const keys, writes = 6, 300
	redis, o := servers.RunRedis(t), newFakeOrigin()
	o.inFlight = func() { time.Sleep(time.Duration(o.calls.Load()*7919%16) * time.Millisecond) }

	// Revision r writes key (r-1)%keys, with the destination /r.
	write := func(r int64) { o.put("", fmt.Sprint("k", (r-1)%keys), to(fmt.Sprint("/", r))) }
	newestAt := func(cursor, key int64) int64 { return cursor - (cursor-1-key)%keys }
	for r := range int64(keys) {
		write(r + 1)
	}
	pops := []*Cache{
		open(t, o, Options{Redis: redis.URL()}),
		open(t, o, Options{Redis: redis.URL(), L1TTL: time.Millisecond}),
		open(t, o, Options{Redis: redis.URL(), HoldAll: true}),
	}

	var done atomic.Bool
	var readers sync.WaitGroup
	for seed := range uint64(8) {
		readers.Go(func() {
			for random := rand.New(rand.NewPCG(seed, 1)); !done.Load(); time.Sleep(200 * time.Microsecond) {
				pop, key := pops[random.IntN(len(pops))], random.Int64N(keys)
				cursor := pop.Revision()
				d, tier := visit(pop, fmt.Sprint("/k", key))
				if served, _ := strconv.ParseInt(d.Location[min(1, len(d.Location)):], 10,
					64); served < newestAt(cursor, key) ||
					(served-1)%keys != key {
					t.Errorf("at revision %d, k%d led to %q from %s (%v)", cursor, key, d.Location, tier, d.Err)
					return
				}
			}
		})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for r := int64(keys + 1); r <= writes; r++ {
		write(r)
		time.Sleep(time.Duration(random.IntN(4)) * time.Millisecond)
		switch random.IntN(20) {
		case 0:
			redis.CLI("set", fmt.Sprint("turnout:1:/k", random.IntN(keys)), "garbage")
		case 1:
			redis.CLI("publish", "link:invalidate", "999999")
		default:
			pops[random.IntN(len(pops))].Notify() // the other's message is lost
		}
	}
	servers.Eventually(t, "all to be current", func() bool {
		return !slices.ContainsFunc(pops, func(pop *Cache) bool { return pop.Revision() != writes })
	})
	done.Store(true)
	readers.Wait()
}
