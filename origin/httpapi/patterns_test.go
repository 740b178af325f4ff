//go:build unix

package httpapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/origin/api"
)

func TestPatternsThroughTheAPI(t *testing.T) {
	o := startOrigin(t)
	const url = "/v1/links/a%2F%7Bid%7D"
	const link = `{"slug": "/a/{id}", "pattern": true, "to": "/p/${path.id}",
		"tests": [{"request": {"path": "/a/7"}, "expect": "/p/7"}]}`
	created := o.send("POST", "/v1/links", link, 201)
	equal(t, "the slug", decode[api.Link](created).Slug, "/a/{id}")
	got := o.send("GET", created.Header().Get("Location"), "", 200).Body.String()
	o.send("PUT", url, got, 200)
	holds(t, o.send("PATCH", url, `{"priority": 2}`, 200).Body.String(), `"pattern":true`, `"priority":2`)
	holds(t, o.send("PATCH", url, `{"to": "/other"}`, 422).Body.String(), "fails")
	holds(t, o.send("PATCH", url, `{"pattern": false}`, 422).Body.String(), "delete it and write it anew")
	holds(t, o.send("POST", "/v1/links", `{"slug": "{x}/{x}", "pattern": true, "to": "/x"}`, 422).Body.String(),
		"two captures")

	// A slug with the same text is another link.
	o.send("PUT", url, `{"to": "/plain"}`, 201)
	holds(t, o.send("GET", url, "", 200).Body.String(), "/plain")
	holds(t, o.send("GET", url+"?pattern=true", "", 200).Body.String(), "/p/")
	equal(t, "the pattern's revisions", len(o.history("?slug=a/{id}&pattern=true").Revisions), 2)
	holds(t,
		o.send("PUT", "/v1/links/%7Bx%7D%2F%7By%7D", `{"pattern": true, "priority": 3, "to": "/x"}`, 201).Body.String(),
		"passed before this write")

	backup := o.send("GET", "/v1/backup", "", 200).Body.String()
	o.send("DELETE", url, "", 204)
	o.send("DELETE", url, "", 204)
	o.send("DELETE", url, "", 404)
	o.send("POST", "/v1/restore", backup, 200)
	equal(t, "the restored links", len(o.links("")), 3)

	var tooMany strings.Builder
	for i := range 129 {
		fmt.Fprintf(&tooMany, `{"slug": "/b/{x:%d}", "pattern": true, "link": {"pattern": true, "to": "/x"}}`+"\n", i)
	}
	holds(t, o.send("POST", "/v1/apply?owner=files", tooMany.String(), 422).Body.String(), "more than 128 patterns")
}
