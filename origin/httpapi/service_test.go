//go:build unix

package httpapi_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
)

func linkTo(n int) string { return fmt.Sprintf(`{"to":"https://example.com/%d"}`, n) }

// numberIn returns the n of a link that linkTo made, or -1.
func numberIn(link string) int {
	n := -1
	_, rest, _ := strings.Cut(link, "https://example.com/")
	_, _ = fmt.Sscanf(rest, "%d", &n)
	return n
}

// increment adds one to the link "counter", and starts again if another writer came first.
func (o testOrigin) increment() {
	for !o.t.Failed() {
		read := o.send("GET", "/v1/links/counter", "", 200)
		next := linkTo(numberIn(read.Body.String()) + 1)
		written := o.with("If-Match", read.Header().Get("ETag")).send("PATCH", "/v1/links/counter", next, 200, 412)
		if written.Code == http.StatusOK {
			return
		}
	}
}

// revisionsPerRound is how many revisions writeRound makes.
const revisionsPerRound = 6

// writeRound uses every route that writes, and leaves two links of the owner "files".
func (o testOrigin) writeRound(name string) {
	o.increment()
	path := "/v1/links/" + name
	o.send("POST", "/v1/links", `{"slug":"`+name+`","to":"https://example.com/"}`, 201)
	o.send("POST", path+"/warm", "", 200)
	o.send("POST", path+"/purge", "", 200)
	o.send("DELETE", path, "", 204)
	o.send("POST", "/v1/plan", `{"owner":"files"}`, 200)
	pair := []api.Operation{
		{ID: api.ID{Slug: name + "-a"}, Link: []byte(linkTo(1))},
		{ID: api.ID{Slug: name + "-b"}, Link: []byte(linkTo(2))},
	}
	must(o.client.Apply(o.t.Context(), api.Batch{Owner: "files"}, slices.Values(pair)))
}

// readUntil acts as a POP and an operator until the feed reaches a revision.
func (o testOrigin) readUntil(process string, revision int64) {
	t := o.t
	poll := origin.Poll{Process: process, POP: "fra"}
	counter := 0
	for poll.Cursor < revision && !t.Failed() {
		page := must(o.client.Changes(t.Context(), poll))
		snapshot := must(o.client.GetLink(t.Context(), origin.Key{Slug: "counter"}))
		now := numberIn(string(snapshot.Links[0].Spec))
		if page.Head < poll.Cursor || snapshot.AsOf < page.Head || now < counter {
			t.Errorf("went backwards: cursor %d, head %d, lookup as of %d; counter %d, then %d",
				poll.Cursor, page.Head, snapshot.AsOf, counter, now)
		}
		counter = now
		poll.Epoch = page.Epoch
		poll.Cursor = page.Head
		if links := o.links("?owner=files&limit=5000"); len(links)%2 != 0 {
			t.Errorf("a list has %d links, so it shows half of an apply", len(links))
		}
		o.send("GET", "/v1/status", "", 200)
		o.send("GET", "/v1/links/counter/cache-status", "", 200)
	}
}

func TestConcurrentWritersAndReaders(t *testing.T) {
	const writers, rounds, readers = 4, 5, 2 // 20 purges are within the limit's burst
	const lastRevision = 1 + writers*rounds*revisionsPerRound
	o := startOrigin(t)
	o.send("PUT", "/v1/links/counter", linkTo(0), 201)

	var reading, writing sync.WaitGroup
	for r := range readers {
		reading.Go(func() { o.readUntil(fmt.Sprint("reader-", r), lastRevision) })
	}
	for w := range writers {
		writing.Go(func() {
			for round := range rounds {
				o.writeRound(fmt.Sprint("link-", w, "-", round))
			}
		})
	}
	writing.Wait()
	if state, _ := o.service.Readiness(); state != fmt.Sprint("ready at revision ", lastRevision) {
		t.Errorf("the origin is %q, want revision %d", state, lastRevision)
	}
	reading.Wait()

	if got := numberIn(o.send("GET", "/v1/links/counter", "", 200).Body.String()); got != writers*rounds {
		t.Errorf("the counter is %d after %d increments", got, writers*rounds)
	}
	if got, want := len(o.links("")), 1+2*writers*rounds; got != want {
		t.Errorf("the origin has %d links, want %d", got, want)
	}
}
