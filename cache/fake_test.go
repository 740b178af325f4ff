package cache

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

var errDown = errors.New("the origin is down")

// fakeOrigin is an origin in memory, whose answers can be held up on their way.
type fakeOrigin struct {
	mu       sync.Mutex
	epoch    string
	revision int64
	specs    map[origin.Key]string
	changed  map[origin.Key]int64
	marked   []origin.Key

	down, refusing      atomic.Bool
	calls, loads, polls atomic.Int64
	// inFlight runs after a lookup has read its snapshot, and before it returns.
	inFlight func()
	// beforeLoad runs before a batch is read. Its error fails the batch.
	beforeLoad func() error
}

func newFakeOrigin() *fakeOrigin {
	return &fakeOrigin{
		epoch: "first", specs: map[origin.Key]string{}, changed: map[origin.Key]int64{},
		inFlight: func() {}, beforeLoad: func() error { return nil },
	}
}

// put stores a link's JSON, or with "" deletes it.
func (o *fakeOrigin) put(domain, slug, spec string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.revision++
	key := origin.Key{Domain: domain, Slug: slug}
	o.specs[key] = spec
	o.changed[origin.Key{Domain: domain, Slug: rules.KeyOf(slug)}] = o.revision
}

func (o *fakeOrigin) GetLink(_ context.Context, key origin.Key) (origin.Snapshot, error) {
	o.calls.Add(1)
	if o.down.Load() {
		return origin.Snapshot{}, errDown
	}
	defer o.inFlight()
	return o.read(key), nil
}

func (o *fakeOrigin) Load(_ context.Context, batch origin.Batch) (snapshots []origin.Snapshot, err error) {
	o.loads.Add(1)
	if err := o.beforeLoad(); err != nil {
		return nil, err
	} else if o.down.Load() {
		return nil, errDown
	}
	for _, key := range batch.Keys[:min(len(batch.Keys), 1500)] { // as if the links were large
		snapshots = append(snapshots, o.read(key))
	}
	return snapshots, nil
}

// restore begins an epoch without links.
func (o *fakeOrigin) restore(epoch string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.epoch, o.revision = epoch, 0
	clear(o.specs)
	clear(o.changed)
}

func (o *fakeOrigin) read(key origin.Key) origin.Snapshot {
	o.mu.Lock()
	defer o.mu.Unlock()
	snapshot := origin.Snapshot{Epoch: o.epoch, AsOf: o.revision}
	if spec := o.specs[key]; spec != "" {
		snapshot.Links = []origin.Stored{{Slug: key.Slug, Spec: []byte(spec)}}
	}
	for other, spec := range o.specs {
		if key.Slug != rules.PatternsKey {
			break
		}
		if other.Domain == key.Domain && rules.KeyOf(other.Slug) == key.Slug && spec != "" {
			snapshot.Links = append(snapshot.Links, origin.Stored{Slug: other.Slug, Spec: []byte(spec)})
		}
	}
	return snapshot
}

func (o *fakeOrigin) Changes(_ context.Context, poll origin.Poll) (origin.Page, error) {
	if o.down.Load() && !poll.ReportOnly { // an origin takes a report even while its database is down
		return origin.Page{}, errDown
	} else if o.refusing.Load() {
		return origin.Page{}, origin.ErrRefused
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.polls.Add(1)
	page := origin.Page{Epoch: o.epoch, Head: o.revision, Whole: true}
	if poll.Epoch != o.epoch {
		poll.Cursor = 0
		page.Warm = o.marked
	} else if poll.Cursor == o.revision {
		return page, nil
	}
	page.HasDomains = true
	for key, revision := range o.changed {
		if revision > poll.Cursor {
			spec, isSlug := o.specs[key]
			page.Changes = append(page.Changes, origin.Change{Key: key, Revision: revision, Deleted: isSlug && spec == ""})
		}
		if key.Domain != "" && !slices.Contains(page.Domains, key.Domain) {
			page.Domains = append(page.Domains, key.Domain)
		}
	}
	return page, nil
}

func to(location string) string { return `{"to": "` + location + `"}` }

func open(t testing.TB, o *fakeOrigin, options Options) *Cache {
	t.Helper()
	options.Source = o
	options.Loader = o
	options.Feed = o
	options.Compiler = stdvars.Compiler()
	options.Log = slog.New(slog.DiscardHandler)
	c, err := Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return c
}

func visit(c *Cache, path string, userAgent ...string) (rules.Decision, origin.Tier) {
	r := &rules.Request{Path: path, Now: time.Now(), Headers: http.Header{"User-Agent": userAgent}}
	return c.Decide(c.options.Compiler.NewEvaluator(), r)
}

func want(t *testing.T, c *Cache, path string, status int, location string, tier origin.Tier) {
	t.Helper()
	if d, got := visit(c, path); d.Status != status || d.Location != location || got != tier {
		t.Fatalf("%s: got %d %q from %s (%v), want %d %q from %s", path, d.Status, d.Location, got, d.Err, status, location,
			tier)
	}
}
