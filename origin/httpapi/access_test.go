//go:build unix

package httpapi_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/httpapi"
	"github.com/turnout-edge/turnout/origin/internal/pb"
)

type probe struct {
	path, body string
	status     int
}

// outside returns requests for one link, on the domains that the token shop may not see.
func outside(suffix, body string) []probe {
	return []probe{
		{"/v1/links/a" + suffix + "?domain=other.test", body, 403},
		{"/v1/links/absent" + suffix + "?domain=absent.test", body, 403},
	}
}

func probesByRoute(fullBackup string) map[string][]probe {
	const own = "?domain=shop.test"
	peek := func(request string) string {
		return `{"to":"https://example.com/1","tests":[{"request":` + request + `,"expect":{"to":"https://example.com/no"}}]}`
	}
	const header = `{"turnout_backup":{"format":1}}`
	const foreign = `{"domain":"other.test","slug":"a","owner":"x","link":"https://example.com/"}{"end":{"links":1}}`
	return map[string][]probe{
		"GET /v1/links": {
			{"/v1/links", "", 200}, {"/v1/links?limit=1", "", 200}, {"/v1/links?owner=hidden-owner", "", 200},
			{"/v1/links?q=a&sort=clicks", "", 200}, {"/v1/links?q=example&sort=newest", "", 200},
			{"/v1/links?domain=", "", 403}, {"/v1/links?domain=other.test", "", 403},
		},
		"POST /v1/links": {
			{"/v1/links", linkTo(1), 201},
			{"/v1/links", `[{"domain":"other.test","slug":"a","to":"https://example.com/"}]`, 403},
			{"/v1/links", `{"domain":"other.test","to":"https://example.com/"}`, 403},
			{"/v1/links" + own, `{"slug":"loop","to":"https://other.test/back"}`, 201},
		},
		"GET /v1/links/{slug}": append(outside("", ""), probe{"/v1/links/a" + own, "", 200}),
		"PUT /v1/links/{slug}": append(outside("", linkTo(1)),
			probe{"/v1/links/b" + own, peek(`{"host":"other.test","path":"/a"}`), 422},
			probe{"/v1/links/b" + own, peek(`{"path":"/any-host"}`), 422},
			probe{"/v1/links/b" + own, peek(`{"path":"/nothing"}`), 422},
			probe{"/v1/links/a" + own, linkTo(2), 200}), // it breaks a test on the other domain
		"PATCH /v1/links/{slug}":            outside("", "{}"),
		"DELETE /v1/links/{slug}":           outside("", ""),
		"POST /v1/links/{slug}/purge":       outside("/purge", ""),
		"POST /v1/links/{slug}/warm":        outside("/warm", ""),
		"GET /v1/links/{slug}/cache-status": outside("/cache-status", ""),
		"POST /v1/links/{slug}/block":       outside("/block", ""),
		"DELETE /v1/links/{slug}/block":     outside("/block", ""),
		"POST /v1/links/{slug}/erase":       outside("/erase", ""),
		"GET /v1/stats":                     {{"/v1/stats", "", 200}, {"/v1/stats?domain=other.test", "", 403}},
		"POST /v1/stats":                    {{"/v1/stats?format=html", "", 200}, {"/v1/stats?domain=", "", 403}},
		"GET /v1/status":                    {{"/v1/status", "", 200}},
		"POST /v1/plan": {
			{"/v1/plan", `{"owner":"files"}`, 200},
			{"/v1/plan", `{"owner":"files","links":[{"slug":"a"}]}`, 403},
		},
		"POST /v1/apply": {
			{"/v1/apply?owner=files", `{"domain":"other.test","slug":"a"}`, 403},
			{"/v1/apply?owner=hidden-owner&base=0", "", 200},
		},
		"GET /v1/revisions": {
			{"/v1/revisions", "", 200}, {"/v1/revisions?slug=a&domain=shop.test", "", 200},
			{"/v1/revisions?slug=any-host", "", 200}, {"/v1/revisions?domain=other.test", "", 403},
		},
		"POST /v1/revisions/{revision}/revert": {
			{"/v1/revisions/1/revert?force=true", "", 403}, {"/v1/revisions/2/revert?dry_run=true", "", 403},
		},
		"GET /v1/backup": {{"/v1/backup", "", 200}, {"/v1/backup?domain=", "", 403}},
		"POST /v1/restore": {
			{"/v1/restore", fullBackup, 403}, {"/v1/restore", header + foreign, 403},
			{"/v1/restore", `{"turnout_backup":{"format":1,"domains":[""]}}{"end":{"links":0}}`, 403},
			{"/v1/restore?specs=true", header + `{"end":{"links":0}}`, 200},
		},
	}
}

// Everything outside shop.test holds the word "hidden", which no answer to its token may.
func TestALimitedTokenLearnsNothingOfOtherDomains(t *testing.T) {
	o := startOrigin(t)
	const hidden = `{"to":"https://hidden.example/"}`
	o.send("POST", "/v1/apply?owner=files&message=hidden", o.operation("shop.test", "a", linkTo(1))+
		o.operation("other.test", "a", hidden)+o.operation("", "a", hidden)+o.operation("", "any-host", hidden)+
		o.operation("", "*", hidden), 200)
	o.send("POST", "/v1/apply?owner=hidden-owner&message=hidden",
		o.operation("hidden.test", "hidden", testOf("https://shop.test/a"))+
			o.operation("other.test", "back", `{"to":"https://shop.test/hidden","aliases":["hidden"]}`), 200)
	outsideLinks := func() string {
		return fmt.Sprint(o.links("?domain="), o.links("?domain=other.test"), o.links("?domain=hidden.test"))
	}
	before := outsideLinks()
	shop := o.as(shopToken)

	history := shop.history("").Revisions
	if len(history) != 1 || history[0].Counts != (api.Counts{Added: 1}) || len(history[0].Changes) != 1 {
		t.Errorf("got %+v, want only the token's own part of the first revision", history)
	}
	probes := probesByRoute(o.send("GET", "/v1/backup", "", 200).Body.String())
	equal(t, "the routes that are tried", slices.Sorted(maps.Keys(probes)),
		slices.Sorted(slices.Values(httpapi.Patterns())))
	for _, route := range httpapi.Patterns() {
		method, _, _ := strings.Cut(route, " ")
		for _, p := range probes[route] {
			o.as("wrong").send(method, p.path, p.body, 401)
			response := shop.send(method, p.path, p.body, p.status)
			if answer := fmt.Sprint(response.Header(), response.Body); strings.Contains(answer, "hidden") {
				t.Errorf("%s %s gave away %s", method, p.path, answer)
			}
		}
	}
	for _, procedure := range []string{pb.GetLinkProcedure, pb.ChangesProcedure} {
		shop.with("Content-Type", "application/json").send("POST", procedure, `{}`, 403)
		o.with("Content-Type", "application/json").send("POST", procedure, `{}`, 200)
	}
	equal(t, "the links outside", outsideLinks(), before)
	equal(t, "its own, after it restored an empty backup", len(shop.links("")), 0)
}
