package cache

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
)

// onFakeClock runs a test in which time passes only while everything waits.
func onFakeClock(t *testing.T, test func(*testing.T, *fakeOrigin)) {
	synctest.Test(t, func(t *testing.T) { test(t, newFakeOrigin()) })
}

func TestConcurrentMissesMakeOneCall(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", "a", to("/1"))
		o.inFlight = func() { time.Sleep(500 * time.Microsecond) }
		c := open(t, o, Options{})
		var visitors sync.WaitGroup
		for i := range 1000 {
			visitors.Go(func() {
				time.Sleep(time.Duration(i) * time.Microsecond) // before, as and after the flight lands
				if d, _ := visit(c, "/a"); d.Location != "/1" {
					t.Errorf("got %+v", d)
				}
			})
		}
		visitors.Wait()
		if o.calls.Load() != 1 {
			t.Errorf("%d calls, want 1", o.calls.Load())
		}
	})
}

func TestAChangeArrivesWithTheNextPoll(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", "kept", to("/kept"))
		o.put("", "edited", to("/1"))
		o.put("", "deleted", to("/1"))
		c := open(t, o, Options{})
		for _, path := range []string{"/kept", "/edited", "/deleted", "/made"} {
			visit(c, path)
		}
		o.put("", "edited", to("/2"))
		o.put("", "deleted", "")
		o.put("", "made", to("/new"))
		time.Sleep(pollInterval + 2*pollGap)
		want(t, c, "/kept", 302, "/kept", origin.L1)
		want(t, c, "/edited", 302, "/2", origin.Origin)
		want(t, c, "/deleted", 404, "", origin.Origin)
		want(t, c, "/made", 302, "/new", origin.Origin)
	})
}

func TestASlowFillCannotUndoAWrite(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", "a", to("/old"))
		o.inFlight = func() {
			if o.calls.Load() == 1 {
				time.Sleep(1900 * time.Millisecond)
			}
		}
		c := open(t, o, Options{})
		go visit(c, "/a")
		synctest.Wait()
		o.put("", "a", to("/new"))
		time.Sleep(1500 * time.Millisecond)
		want(t, c, "/a", 302, "/new", origin.Origin) // it does not join the old flight
		time.Sleep(time.Second)
		if d, _ := visit(c, "/a"); d.Location != "/new" {
			t.Errorf("after the old flight landed, got %q", d.Location)
		}
	})
}

func TestAHotLinkNeverWaitsForTheOrigin(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", "a", to("/1"))
		o.inFlight = func() { time.Sleep(500 * time.Millisecond) }
		c := open(t, o, Options{L1TTL: 3 * time.Second})
		visit(c, "/a")
		key := origin.Key{Slug: "a"}
		for range 10 * 500 {
			time.Sleep(2 * time.Millisecond)
			want(t, c, "/a", 302, "/1", origin.L1)
			if e, _ := c.l1.links.Get(c.hash(key)); e.expires < time.Now().UnixNano() {
				t.Fatal("the link expired before it was refreshed")
			}
		}
		if calls := o.calls.Load(); calls > 21 {
			t.Errorf("%d calls in 10 s; refreshes must not overlap", calls)
		}
	})
}

func TestAnOutage(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", "cached", to("/1"))
		o.put("", "edited", to("/1"))
		o.put("", "/", `{"to": "/root", "forward_path": true}`)
		c := open(t, o, Options{MaxStale: time.Minute, L1TTL: time.Second})
		visit(c, "/cached")
		visit(c, "/edited")
		o.put("", "edited", to("/2"))
		time.Sleep(2 * pollInterval)
		o.down.Store(true)
		time.Sleep(50 * time.Second)
		want(t, c, "/cached", 302, "/1", origin.L1)
		want(t, c, "/edited", 503, "", origin.Origin)
		want(t, c, "/unknown", 503, "", origin.Origin)
		time.Sleep(11 * time.Second)
		want(t, c, "/cached", 503, "", origin.Origin)

		o.down.Store(false)
		time.Sleep(pollInterval)
		want(t, c, "/cached", 302, "/1", origin.L1)
		want(t, c, "/unknown", 404, "", origin.Origin)
	})
}

func TestALinkForAnyHostOutlastsAnOutageOnEveryHost(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", "shared", to("/1"))
		o.put("", "shadowed", to("/2"))
		o.put("go.example.com", "shadowed", to("/own"))
		c := open(t, o, Options{})
		for _, path := range []string{"/shared", "/shadowed", "/unknown"} {
			visit(c, path)
		}
		o.down.Store(true)
		for path, status := range map[string]int{"/shared": 302, "/shadowed": 503, "/unknown": 503} {
			r := &rules.Request{Host: "go.example.com", Path: path, Now: time.Now()}
			if d, _ := c.Decide(c.options.Compiler.NewEvaluator(), r); d.Status != status {
				t.Errorf("%s: got %+v, want %d", path, d, status)
			}
		}
	})
}

func TestARefusalAfterAnOutageIsNamed(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		c := open(t, o, Options{})
		o.down.Store(true)
		time.Sleep(2 * pollInterval)
		o.refusing.Store(true)
		o.down.Store(false)
		time.Sleep(2 * pollInterval)
		if !strings.Contains(c.Degraded(), "refuses") {
			t.Errorf("degraded by %q", c.Degraded())
		}
		o.refusing.Store(false)
		time.Sleep(2 * pollInterval)
		if c.Degraded() != "" {
			t.Errorf("still degraded by %q", c.Degraded())
		}
	})
}

func TestAScanNeitherEvictsNorFloods(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		const links = 500
		for i := range links {
			o.put("", strconv.Itoa(i), to("/1"))
		}
		c := open(t, o, Options{L1Size: minL1Size})
		for i := range links {
			visit(c, "/"+strconv.Itoa(i))
		}
		for i := range 10_000 { // for two seconds
			time.Sleep(200 * time.Microsecond)
			if d, _ := visit(c, fmt.Sprint("/made-up-", i)); d.Status != 404 {
				t.Fatalf("got %+v", d)
			}
		}
		if calls := o.calls.Load() - links; calls > 4*absencesPerSecond {
			t.Errorf("the scan made %d calls", calls)
		}
		for i := range links {
			want(t, c, "/"+strconv.Itoa(i), 302, "/1", origin.L1)
		}
	})
}

func TestMonitorsAreNotAdmitted(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", "a", to("/1"))
		c := open(t, o, Options{})
		if d, _ := visit(c, "/a",
			"Mozilla/5.0+(compatible; UptimeRobot/2.0; http://www.uptimerobot.com/)"); d.Location != "/1" {
			t.Fatalf("got %+v", d)
		}
		want(t, c, "/a", 302, "/1", origin.Origin)
		want(t, c, "/a", 302, "/1", origin.L1)
	})
}

func TestALinkThatDoesNotCompileHereIsRefused(t *testing.T) {
	onFakeClock(t, func(t *testing.T, o *fakeOrigin) {
		o.put("", "a", `{"to": "/open", "rules": [{"when": {"plan": "free"}, "status": 403}]}`)
		o.put("", "b", `{"to": "/b", "tests": [{"given": {"plan": "free"}, "expect": "/b"}]}`)
		c := open(t, o, Options{})
		want(t, c, "/a", 503, "", origin.Origin)
		want(t, c, "/a", 503, "", origin.L1)
		if d, _ := visit(c, "/a"); !errors.As(d.Err, new(rules.Problems)) {
			t.Errorf("the error %v does not say what is wrong", d.Err)
		}
		want(t, c, "/b", 302, "/b", origin.Origin)
	})
}

func TestDroppingFloorsOnlyRaisesThem(t *testing.T) {
	f, changes := newFloors(), make([]floor, 3001)
	f.whole, f.limit = true, 3000
	for i := range changes {
		changes[i] = floor{uint64(i), changeOf(origin.Change{Revision: int64(i/10 + 1)})}
	}
	f.raise(changes, 0, true)
	if len(f.byKey) > f.limit || f.rulesOut(1<<40) {
		t.Fatalf("%d floors are kept, and whole is %v", len(f.byKey), f.whole)
	}
	for _, change := range changes {
		if got, _ := f.of(change.hash); got < change.last.revision() {
			t.Fatalf("the floor of key %d fell from %d to %d", change.hash, change.last.revision(), got)
		}
	}
}

// A floor that is too high makes a restarted POP refuse what Redis holds.
func TestAMillionKeysKeepExactFloors(t *testing.T) {
	f, changes := newFloors(), make([]floor, 1_000_000)
	for i := range changes {
		changes[i] = floor{uint64(i), changeOf(origin.Change{Revision: int64(i + 1)})}
	}
	f.raise(changes, 0, true)
	if got, _ := f.of(0); got != 1 {
		t.Errorf("the oldest key's floor is %d, want 1", got)
	}
}
