//go:build unix

package httpapi_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

func TestTakingLinksDown(t *testing.T) {
	t.Parallel()
	runOnEachDatabase(t, map[string]func(*testing.T, testOrigin){
		"a block":                   aBlock,
		"a count of visits":         aCountOfVisits,
		"an erase":                  anErase,
		"a name that is used again": aNameUsedAgain,
		"an owner and a block":      anOwnerAndABlock, "a revert beside an erase": aRevertBesideAnErase,
		"another domain's erasure": anotherDomainsErasure,
	})
}

// served returns the status that a POP would give to a path.
func (o testOrigin) served(key, path string) int {
	compiler := stdvars.Compiler()
	var links []*rules.Link
	for _, stored := range must(o.client.GetLink(o.t.Context(), origin.Key{Slug: key})).Links {
		links = append(links, must(stored.Compile(compiler, "")))
	}
	return compiler.NewEvaluator().Decide(rules.NewTable(links), &rules.Request{Path: path, Now: time.Now()}).Status
}

func (o testOrigin) backup() string { return o.send("GET", "/v1/backup", "", 200).Body.String() }

func aBlock(t *testing.T, o testOrigin) {
	tested := func(to string) string {
		return `{"to":"` + to + `","aliases":["b"],"forward_path":true,"tests":[{"expect":{"to":"` + to + `"}}]}`
	}
	o.send("POST", "/v1/apply?owner=files", o.operation("", "a", tested("/1")), 200)
	o.send("PUT", "/v1/links/p%2F%7Bid%7D", `{"pattern":true,"to":"/${path.id}"}`, 201)
	before := o.backup()
	holds(t, o.send("POST", "/v1/links/b/block", "", 404).Body.String(), "answers there is a")
	for range 2 {
		o.send("POST", "/v1/links/a/block?message=phishing", "", 200)
	}
	newest := o.history("?slug=a").Revisions[0]
	equal(t, "the revision", fmt.Sprint(newest.Revision, newest.Kind, newest.Message), "3blockphishing")
	o.send("POST", "/v1/links/p%2F%7Bid%7D/block", "", 200)
	equal(t, "the pattern", o.served(rules.PatternsKey, "/p/1"), 410)
	blocked := o.backup()

	o.send("POST", "/v1/revisions/3/revert", "", 409)
	o.send("POST", "/v1/apply?owner=files&base=2", o.operation("", "a", tested("/2")), 200)
	o.send("POST", "/v1/restore", before, 200)
	o.send("PUT", "/v1/links/a", o.send("GET", "/v1/links/a", "", 200).Body.String(), 200)
	o.send("DELETE", "/v1/links/a", "", 204)
	holds(t, o.send("PUT", "/v1/links/a", tested("/1"), 201).Body.String(), `"blocked":true`)
	equal(t, "answers", []int{o.served("a", "/a"), o.served("b", "/b"), o.served("a", "/a/below")}, []int{410, 410, 410})

	o.send("POST", "/v1/restore", before, 200)
	o.send("DELETE", "/v1/links/a/block", "", 200)
	equal(t, "the answer", o.served("b", "/b"), 302)
	equal(
		t,
		"what the backup's block changes",
		decode[api.Written](o.send("POST", "/v1/restore", blocked, 200)).Changed,
		1,
	)
	equal(t, "the answer", o.served("b", "/b"), 410)
}

func aCountOfVisits(t *testing.T, o testOrigin) {
	pop := service.Caller{Access: tokens.POP}
	rush := func() int32 {
		var granted atomic.Int32
		var visitors sync.WaitGroup
		for range 20 {
			visitors.Go(func() {
				if must(o.service.Visit(t.Context(), pop, store.ID{Slug: "a"}, true)) {
					granted.Add(1)
				}
			})
		}
		visitors.Wait()
		return granted.Load()
	}
	equal(t, "visits of no link", rush(), 0)
	o.send("PUT", "/v1/links/a", `{"to":"/a","max_visits":3}`, 201)
	unspent := o.backup()
	equal(t, "visits", rush(), 3)
	o.send("PATCH", "/v1/links/a", `{"max_visits":5}`, 200)
	equal(t, "left", *o.link("a").VisitsLeft, 2)
	fresh := startSQLiteOrigin(t)
	fresh.send("POST", "/v1/restore", o.backup(), 200)
	equal(t, "left elsewhere", *fresh.link("a").VisitsLeft, 2)
	equal(t, "created elsewhere", fresh.link("a").Created, o.link("a").Created)
	equal(t, "further visits", rush(), 2)
	o.send("POST", "/v1/restore", unspent, 200)
	equal(t, "left after a restore", *o.link("a").VisitsLeft, 0)
}

func anErase(t *testing.T, o testOrigin) {
	const link = `{"slug":"private","to":"/private-1","aliases":["private-alias"],"max_visits":5}`
	once := o.with("Idempotency-Key", "k")
	once.send("POST", "/v1/links?message=private", link, 201)
	o.send("PUT", "/v1/links/private", `{"to":"/private-2"}`, 200)
	o.send("POST", "/v1/links/private/block", "", 200)
	o.send("PUT", "/v1/links/other", linkTo(1), 201)
	o.click("", "other", 1)
	late := o.click("", "private", 2)
	old := o.backup()
	o.send("POST", "/v1/links/absent/erase", "", 404)
	o.as(ciToken).send("POST", "/v1/links/private/erase", "", 200)

	must(o.client.StoreClicks(t.Context(), late))
	o.click("", "private", 1)
	once.send("POST", "/v1/links", link, 410)
	o.send("POST", "/v1/revisions/5/revert", "", 409)
	o.send("POST", "/v1/revisions/2/revert?force=true", "", 200)
	holds(t, o.send("POST", "/v1/restore", old, 200).Body.String(), "left out 1 erased link")
	for _, path := range []string{"/v1/backup", "/v1/revisions", "/v1/revisions?slug=private", "/v1/stats", "/v1/links?q=private"} {
		if body := o.send("GET", path, "", 200).Body.String(); strings.Contains(body, "private") {
			t.Errorf("%s still has it: %s", path, body)
		}
	}
	equal(t, "clicks", o.total(""), 1)
	kept := o.history("?slug=private").Revisions
	equal(t, "its history", fmt.Sprint(len(kept), kept[0].Kind, kept[0].Author), "1eraseci")

	fresh := startSQLiteOrigin(t)
	fresh.send("POST", "/v1/restore", o.backup(), 200)
	fresh.send("POST", "/v1/restore", old, 200)
	equal(t, "links elsewhere", fresh.state(), "other=1(api)")
}

func aNameUsedAgain(t *testing.T, o testOrigin) {
	o.send("PUT", "/v1/links/a", linkTo(1), 201)
	late := o.click("", "a", 2)
	o.send("DELETE", "/v1/links/a", "", 204)
	o.send("POST", "/v1/links/a/erase", "", 200)
	eventually(
		t,
		"the clock has moved",
		func() bool { return time.Since(o.history("").Revisions[0].Time) > time.Millisecond },
	)
	o.send("PUT", "/v1/links/a", linkTo(2), 201)
	must(o.client.StoreClicks(t.Context(), late))
	o.click("", "a", 1)
	equal(t, "clicks", o.total(""), 1)
	backup := o.backup()
	o.send("DELETE", "/v1/links/a", "", 204)
	o.send("POST", "/v1/restore", backup, 200)
	equal(t, "links", o.state(), "a=2(api)")
}

func anOwnerAndABlock(t *testing.T, o testOrigin) {
	backend := o.as(backendToken)
	backend.send("PUT", "/v1/links/a", `{"to":"/1","aliases":["b"]}`, 201)
	o.send("POST", "/v1/links/a/block", "", 200)
	backend.send("DELETE", "/v1/links/a", "", 403)
	backend.send("PATCH", "/v1/links/a", `{"aliases":null}`, 403)
	backend.send("POST", "/v1/revisions/1/revert", "", 403)
	backend.send("PATCH", "/v1/links/a", `{"to":"/2"}`, 200)
	o.send("DELETE", "/v1/links/a", "", 204)
	holds(t, o.send("PUT", "/v1/links/a?dry_run=true", linkTo(1), 200).Body.String(), "is still blocked")
	o.send("DELETE", "/v1/links/a/block", "", 200)
	o.send("PUT", "/v1/links/a", linkTo(1), 201)
	equal(t, "the answer", o.served("a", "/a"), 302)
	o.send("POST", "/v1/links/a/block", "", 200)
	holds(t, o.send("POST", "/v1/links/a/erase", "", 200).Body.String(), "its block is erased too")
}

func aRevertBesideAnErase(t *testing.T, o testOrigin) {
	for i := range 12 {
		path := fmt.Sprint("/v1/links/a", i)
		o.send("PUT", path, linkTo(1), 201)
		deletion := o.send("DELETE", path, "", 204).Header().Get("Turnout-Revision")
		var both sync.WaitGroup
		both.Go(func() { o.send("POST", "/v1/revisions/"+deletion+"/revert", "", 200) })
		o.send("POST", path+"/erase", "", 200)
		both.Wait()
	}
	equal(t, "links", o.state(), "")
}

func anotherDomainsErasure(t *testing.T, o testOrigin) {
	o.send("PUT", "/v1/links/a?domain=other.test", linkTo(1), 201)
	old := o.backup()
	hash := store.ID{Domain: "other.test", Slug: "a"}.Hash()
	o.as(shopToken).send("POST", "/v1/restore", `{"turnout_backup":{"format":1}}
		{"domain":"shop.test","erased":{"hash":"`+hash+`","time":"2999-01-01T00:00:00Z"}} {"end":{"erasures":1}}`, 200)
	o.send("DELETE", "/v1/links/a?domain=other.test", "", 204)
	o.click("other.test", "a", 1)
	equal(t, "clicks", o.total(""), 1)
	o.send("POST", "/v1/links/a/erase?domain=other.test", "", 200)
	o.send("POST", "/v1/restore", old, 200)
	equal(t, "links", o.state(), "")
}
