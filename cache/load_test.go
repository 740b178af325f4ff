package cache

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
)

func TestAPOPThatHoldsEveryLinkNeedsNoOrigin(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		putMany(o, 5000, "/1")
		o.put("", "deleted", to("/1"))
		o.put("", "docs", `{"to": "/manual", "forward_path": true}`)
		o.put("", "/issue/{id}", `{"pattern": true, "to": "/bug"}`)
		c := open(t, o, Options{HoldAll: true, MaxStale: time.Minute})
		o.put("", "k7", to("/2"))
		o.put("", "deleted", "")
		o.put("", "made", to("/new"))
		time.Sleep(2 * pollInterval)
		served := func() {
			for path, location := range map[string]string{
				"/k4999": "/1", "/k7": "/2", "/made": "/new", "/docs/a/b": "/manual/a/b", "/issue/1": "/bug",
			} {
				want(t, c, path, 302, location, origin.L1)
			}
		}
		served()
		if o.calls.Load() != 0 || o.loads.Load() > 6 {
			t.Errorf("%d lookups and %d batches", o.calls.Load(), o.loads.Load())
		}

		o.down.Store(true)
		want(t, c, "/unknown", 404, "", origin.Origin) // no poll has failed yet
		time.Sleep(2 * pollInterval)
		served()
		want(t, c, "/unknown", 404, "", origin.L1)
		want(t, c, "/deleted", 404, "", origin.L1)
		time.Sleep(time.Minute)
		want(t, c, "/unknown", 503, "", origin.Origin)
	})
}

func TestANewLinkWorksBeforeTheNextPoll(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", rules.NotFoundSlug, to("/sorry"))
		c := open(t, o, Options{HoldAll: true})
		o.put("", "made", to("/new"))
		want(t, c, "/made", 302, "/new", origin.Origin)
	})
}

func TestAnOriginThatVanishesAfterAnnouncingAChangeFailsNothing(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", "a", to("/1"))
		o.beforeLoad = func() error {
			if o.loads.Load() == 2 {
				o.down.Store(true)
			}
			return nil
		}
		c := open(t, o, Options{HoldAll: true})
		o.put("", "a", to("/2"))
		time.Sleep(10 * pollInterval)
		want(t, c, "/a", 302, "/1", origin.L1)
		if c.Revision() != 1 {
			t.Errorf("the POP is at revision %d without its link", c.Revision())
		}
		o.down.Store(false)
		time.Sleep(2 * pollInterval)
		want(t, c, "/a", 302, "/2", origin.L1)
	})
}

func TestChangesArriveAlthoughNothingCanBeLoadedInBulk(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		var failing atomic.Bool
		failing.Store(true)
		o.beforeLoad = func() error {
			if failing.Load() {
				return errDown
			}
			return nil
		}
		putMany(o, 2, "/1")
		c := open(t, o, Options{HoldAll: true})
		visit(c, "/k0")
		o.put("", "k0", to("/2"))
		time.Sleep(3 * pollInterval)
		want(t, c, "/k0", 302, "/2", origin.Origin)
		if c.Loading() {
			t.Error("the POP is not ready")
		}
		failing.Store(false)
		time.Sleep(3 * pollInterval)
		want(t, c, "/k1", 302, "/1", origin.L1)
	})
}

func TestOldLinksServeUntilANewEpochIsLoaded(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		putMany(o, 3, "/old")
		o.beforeLoad = func() error {
			if o.loads.Load() > 1 {
				time.Sleep(20 * time.Second)
			}
			return nil
		}
		c := open(t, o, Options{HoldAll: true})
		full := c.l1.used()
		o.restore("second")
		putMany(o, 2, "/new")
		polls := o.polls.Load()
		time.Sleep(15 * time.Second)
		want(t, c, "/k0", 302, "/old", origin.L1)
		want(t, c, "/k2", 302, "/old", origin.L1)
		if reports := o.polls.Load() - polls; c.Revision() != 3 || reports < 10 {
			t.Errorf("during the load it is at revision %d, and has reported %d times", c.Revision(), reports)
		}
		time.Sleep(10 * time.Second)
		want(t, c, "/k0", 302, "/new", origin.L1)
		if c.Revision() != 2 || c.l1.used() >= full {
			t.Errorf("afterwards it is at revision %d, with %d bytes where it had %d", c.Revision(), c.l1.used(), full)
		}
		want(t, c, "/k2", 404, "", origin.Origin)
	})
}

func TestAnEpochThatWasHalfLoadedIsForgotten(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		const links = 3 * origin.MaxBatch
		putMany(o, links, "/first")
		var failAt atomic.Int64
		o.beforeLoad = func() error {
			if o.loads.Load() == failAt.Load() {
				o.down.Store(true)
			}
			return nil
		}
		c := open(t, o, Options{HoldAll: true})
		failAt.Store(o.loads.Load() + 5)
		o.restore("second")
		putMany(o, links, "/second")
		time.Sleep(5 * pollInterval)
		o.restore("first")
		putMany(o, links, "/first")
		o.down.Store(false)
		time.Sleep(5 * pollInterval)
		for i := range links {
			want(t, c, "/k"+strconv.Itoa(i), 302, "/first", origin.L1)
		}
	})
}

func TestMarkedLinksComeFirstWhenNotAllFit(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		const links, marked = 20_000, 500
		putMany(o, links, "/1")
		for i := range marked {
			o.marked = append(o.marked, origin.Key{Slug: fmt.Sprint("k", i*40)})
		}
		c := open(t, o, Options{HoldAll: true, L1Size: minL1Size})
		if used := c.l1.links.MaxCost() - c.l1.links.RemainingCost(); used < c.l1.links.MaxCost()*9/10 ||
			o.loads.Load() > 5 {
			t.Errorf("%d bytes are used, after %d batches", used, o.loads.Load())
		}
		o.down.Store(true)
		for _, key := range o.marked {
			want(t, c, "/"+key.Slug, 302, "/1", origin.L1)
		}
		statuses := map[int]int{}
		for i := range links {
			d, _ := visit(c, "/k"+strconv.Itoa(i))
			statuses[d.Status]++
		}
		if statuses[302] <= marked || statuses[302]+statuses[503] != links {
			t.Errorf("while the origin is away, the links answer %v", statuses)
		}
	})
}

func TestASlowStartIsReadyAfterAWhile(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", "a", to("/1"))
		o.beforeLoad = func() error {
			time.Sleep(longestStart + 10*time.Second)
			return nil
		}
		c := open(t, o, Options{HoldAll: true})
		want(t, c, "/a", 302, "/1", origin.Origin)
		during := c.Loading()
		time.Sleep(longestStart)
		if !during || c.Loading() {
			t.Errorf("loading is %v, and then %v", during, c.Loading())
		}
	})
}
