//go:build unix

package httpapi_test

import (
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/origin/httpapi"
)

func TestEveryRouteRefusesAQueryThatItCannotRead(t *testing.T) {
	o := startOrigin(t)
	o.send("PUT", "/v1/links/a", linkTo(1), 201)
	for _, route := range httpapi.Patterns() {
		method, path, _ := strings.Cut(strings.NewReplacer("{slug}", "a", "{revision}", "1").Replace(route), " ")
		holds(t, o.send(method, path+"?colour=red", "{}", 400).Body.String(), `unknown parameter \"colour\"`)
	}
	for _, request := range []string{
		"POST /v1/revisions/1/revert?dry_run=0", "POST /v1/revisions/1/revert?dry_run",
		"POST /v1/revisions/1/revert?specs=yes", "POST /v1/revisions/1/revert?max_deletes=-1",
		"POST /v1/apply?owner=files&adopt=1", "POST /v1/apply?owner=files&verbatim=True",
		"DELETE /v1/links/a?pattern=no", "GET /v1/links/a?pattern=1", "GET /v1/links?limit=",
		"GET /v1/links?limit=1&limit=2", "GET /v1/links?owner=%00", "GET /v1/links?a=%zz",
		"GET /v1/status?revision=", "GET /v1/status?revision=-1", "GET /v1/status?live_at=",
	} {
		method, path, _ := strings.Cut(request, " ")
		o.send(method, path, "", 400)
	}
	equal(t, "the links", o.state(), "a=1(api)")
}
