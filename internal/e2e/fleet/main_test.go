//go:build unix

package fleet

import (
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func to(url string) string { return `{"to": "` + url + `"}` }

func wantRedirect(t *testing.T, pop *servers.POP, path, location string, headers ...string) {
	t.Helper()
	if r := servers.Get(pop.URL+path, headers...); r.Status != 302 || r.Location != location {
		t.Fatalf("GET %s: got %d %q, want 302 %q", path, r.Status, r.Location, location)
	}
}

func wantStatus(t *testing.T, r servers.Response, status int, texts ...string) {
	t.Helper()
	if r.Status != status {
		t.Fatalf("got %d %s, want %d", r.Status, r.Body, status)
	}
	wantText(t, r.Body, texts...)
}

func wantText(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Fatalf("%q is not in:\n%s", text, got)
		}
	}
}

func wantExit(t *testing.T, f *servers.Fleet, code int, args ...string) string {
	t.Helper()
	got, output := f.Command(args...)
	if got != code {
		t.Fatalf("turnout %s: exit %d, want %d\n%s", strings.Join(args, " "), got, code, output)
	}
	return output
}

func metric(pop *servers.POP, name string, labels ...string) float64 {
	return servers.Metric(pop.Admin, "turnout_cache_"+name, labels...)
}

func links(t *testing.T, text string) string { return servers.WriteLinks(t, []byte(text)) }

// onDemand is the flag of a POP that fetches a link at its first request, as any does that cannot hold them all.
const onDemand = "--prewarm=marked"
