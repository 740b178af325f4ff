//go:build unix

package httpapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/pb"
	"github.com/turnout-edge/turnout/origin/rediscache"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

func TestWrites(t *testing.T) {
	runOnOneDatabase(t, map[string]func(*testing.T, testOrigin){
		"a repeated request gets the first answer":    idempotency,
		"what a live POP lacks is refused":            abilities,
		"a write that must wait says so":              waitingWrites,
		"a value past the limit is refused early":     endlessValues,
		"a POP that was live is awaited":              awaitedPOPs,
		"a reply has warnings and a URL":              warnings,
		"breaking another link's test is a warning":   othersTests,
		"copies of a large list are a warning":        largeLists,
		"a write that Redis refused is written again": repeatedInRedis,
	})
}

func idempotency(t *testing.T, o testOrigin) {
	const link = `{"to":"https://example.com/1?a=1&b=2"}`
	origins := []testOrigin{o, startOriginOn(t, o.db, o.redis, 0)}
	answers := make([]string, 4)
	var requests sync.WaitGroup
	for i := range answers {
		requests.Go(func() {
			response := origins[i%2].with("Idempotency-Key", "k").send("POST", "/v1/links", link, 201)
			answers[i] = fmt.Sprint(response.Header(), response.Body)
		})
	}
	requests.Wait()
	equal(t, "different answers", slices.Compact(slices.Clone(answers)), answers[:1])
	equal(t, "links", len(o.links("")), 1)
	o.with("Idempotency-Key", "k").send("POST", "/v1/links", linkTo(2), 422)
	o.as(ciToken).with("Idempotency-Key", "k").send("POST", "/v1/links", link, 201)
	o.with("Idempotency-Key", "retry").send("POST", "/v1/links", `{"to":"nowhere"}`, 422)
	o.with("Idempotency-Key", "retry").send("POST", "/v1/links", link, 201)
	equal(t, "links", len(o.links("")), 3)
}

// poll reports a POP of some format, which lacks some variables.
func (o testOrigin) poll(pop string, format int, lacks ...string) {
	variables := slices.DeleteFunc(stdvars.Compiler().Supplied(),
		func(name string) bool { return slices.Contains(lacks, name) })
	abilities := origin.Abilities{Format: format, Variables: variables}
	o.with("Content-Type", "application/json").with(pb.AbilitiesHeader, abilities.String()).
		send("POST", pb.ChangesProcedure, fmt.Sprintf(`{"process":%q,"pop":%[1]q}`, pop), 200)
}

// hear sets when every POP last polled. A time to come keeps them live on the slowest machine.
func (o testOrigin) hear(in time.Duration) {
	o.db.Exec(fmt.Sprintf("UPDATE turnout_processes SET seen_at = now() + interval '%f seconds'", in.Seconds()))
}

func abilities(t *testing.T, o testOrigin) {
	o.poll("fra", rules.Format, "os")
	o.poll("iad", rules.Format)
	o.hear(time.Hour)
	holds(t, o.warningsOfPut("c", `{"to":"https://example.com/${os}"}`), "variable os, which is missing at the POP fra")
	equal(t, "for another variable", o.warningsOfPut("c", `{"to":"https://example.com/${device}"}`), "[]")

	o.poll("fra", 0)
	o.hear(time.Hour)
	holds(
		t,
		o.send("PUT", "/v1/links/a", linkTo(1), 409).Body.String(),
		"format 1 of links, which is missing at the POP fra;",
	)
	o.send("POST", "/v1/apply?owner=files&dry_run=true", o.operation("", "a", linkTo(1)), 409)
	holds(t, o.send("PUT", "/v1/links/a?force=true", linkTo(1), 201).Body.String(), "format 1")
	o.send("DELETE", "/v1/links/a", "", 204)
	o.send("POST", "/v1/revisions/4/revert", "", 409)
	o.hear(-time.Minute)
	o.send("POST", "/v1/revisions/4/revert", "", 200)
}

func waitingWrites(t *testing.T, o testOrigin) {
	var writes sync.WaitGroup
	defer writes.Wait()
	_ = o.service.Store.Write(t.Context(), func(store.Tx) error {
		impatient := func() string {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			request := httptest.NewRequestWithContext(ctx, "PUT", "/v1/links/a", strings.NewReader(linkTo(1)))
			request.Header = o.header
			response := httptest.NewRecorder()
			o.handler.ServeHTTP(response, request)
			return fmt.Sprint(response.Code, response.Body)
		}
		holds(t, impatient(), "503", "another process")
		writes.Go(func() {
			reply := o.send("POST", "/v1/apply?owner=files", o.operation("", "b", linkTo(1)), 200)
			holds(t, reply.Body.String(), "this write waited")
		})
		for range 3 {
			eventually(t, "the apply has the turn", func() bool { return strings.Contains(impatient(), "an earlier apply") })
		}
		return nil
	})
}

func endlessValues(t *testing.T, o testOrigin) {
	long := strings.Repeat("x", 25<<20)
	for path, start := range map[string]string{"/v1/apply?owner=files": `{"slug":"`, "/v1/plan": `{"owner":"`} {
		holds(t, o.send("POST", path, start+long, 400).Body.String(), "at most 8 MiB")
	}
}

func awaitedPOPs(t *testing.T, o testOrigin) {
	o.poll("fra", rules.Format)
	o.send("PUT", "/v1/links/a", linkTo(1), 201)
	o.hear(-time.Hour)
	propagated := func(ago time.Duration) bool {
		liveAt := time.Now().Add(-ago).UTC().Format(time.RFC3339Nano)
		return decode[api.Status](o.send("GET", "/v1/status?live_at="+liveAt, "", 200)).Propagated
	}
	equal(t, "for a write that began while it was live", propagated(time.Hour), false)
	equal(t, "for one that began later", propagated(time.Minute), true)
}

func (o testOrigin) warningsOfPut(path, body string) string {
	return fmt.Sprint(decode[api.Link](o.send("PUT", "/v1/links/"+path, body, 200, 201)).Warnings)
}

func warnings(t *testing.T, o testOrigin) {
	reply := o.send("PUT", "/v1/links/a%20b?domain=x.test", linkTo(1), 201).Body.String()
	holds(t, reply, `"url":"https://x.test/a%20b"`)
	holds(t, o.send("PUT", "/v1/links/a%20b?domain=x.test", reply, 200).Body.String(), `"warnings":[]`)

	holds(t, o.warningsOfPut("self?domain=x.test", `{"to":"https://x.test/self"}`), "x.test/self: to: redirect loop")
	equal(t, "a link to one that is missing", o.warningsOfPut("ping", `{"to":"/pong"}`), "[]")
	holds(t, o.warningsOfPut("pong", `{"to":"/ping"}`), "redirect loop")
	equal(t, "a link to an old loop", o.warningsOfPut("into", `{"to":"/ping"}`), "[]")
	equal(t, "a plain link", o.warningsOfPut("app", linkTo(1)), "[]")
	holds(t, o.warningsOfPut("APP", linkTo(2)), "APP", "app")
	holds(t, o.warningsOfPut("typo", `{"to":"htps://example.com"}`), "typo: ", "mistyped")
	holds(t, o.warningsOfPut("dead", `{"to":"https://example.com/","rules":[
		{"when":{"os":"ios"},"to":"https://example.com/1"},{"when":{"os":"ios"},"to":"https://example.com/2"}]}`),
		"dead: rules[1]: ")
}

func othersTests(t *testing.T, o testOrigin) {
	o.send("PUT", "/v1/links/target", linkTo(1), 201)
	o.send("PUT", "/v1/links/tested", testOf("/Target/"), 201)
	holds(t, o.warningsOfPut("target", linkTo(2)), "tested: tests[0]", "now fails")
	equal(t, "once it is broken", o.warningsOfPut("target", linkTo(3)), "[]")
	o.send("PUT", "/v1/links/target", linkTo(1), 200)
	holds(t, o.send("DELETE", "/v1/links/target", "", 204).Header().Get("Turnout-Warning"), "tested: tests[0]")

	o.send("PUT", "/v1/links/*", linkTo(4), 201)
	o.send("PUT", "/v1/links/off", `{"to":"/x","disabled":true,"tests":[{"expect":`+linkTo(4)+`}]}`, 201)
	holds(t, o.send("POST", "/v1/apply?owner=files&adopt=true", o.operation("", "*", linkTo(5)), 200).Body.String(),
		`"slug":"off"`, "now fails")
}

func largeLists(t *testing.T, o testOrigin) {
	var networks []string
	for i := range 5000 {
		networks = append(networks, fmt.Sprintf("10.%d.%d.0/24", i/256, i%256))
	}
	link := fmt.Sprintf(
		`{"to":"https://example.com/","lists":{"office":%s},"rules":[{"when":"ip in office","status":403}]}`,
		must(json.Marshal(networks)))
	lines := ""
	for i := range 15 {
		lines += o.operation("", fmt.Sprint(i), link)
	}
	holds(t, o.send("POST", "/v1/apply?owner=files", lines, 200).Body.String(), "lists.office", "15 links", "1.2 MB")
}

func repeatedInRedis(t *testing.T, o testOrigin) {
	redis := must(rediscache.Open(o.redis.URL(), nil, time.Minute, slog.New(slog.DiscardHandler)))
	defer redis.Close()
	cached := func(slug string, links int) bool {
		record, found, err := redis.Get(t.Context(), origin.Key{Slug: slug})
		return err == nil && found && len(record.Links) == links
	}
	o.send("PUT", "/v1/links/deleted", linkTo(1), 201)
	eventually(t, "Redis has the link", func() bool { return cached("deleted", 1) })
	o.redis.CLI("config", "set", "min-replicas-to-write", "1")
	o.send("DELETE", "/v1/links/deleted", "", 204)
	o.send("PUT", "/v1/links/added", linkTo(1), 201)
	equal(t, "Redis has the deleted link while it refuses writes", cached("deleted", 1), true)
	o.redis.CLI("config", "set", "min-replicas-to-write", "0")
	eventually(t, "Redis has both writes", func() bool { return cached("deleted", 0) && cached("added", 1) })
}
