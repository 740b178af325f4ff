package intranet_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/plugintest"

	"example.com/turnout-intranet/intranet"
)

const links = `
links:
  wiki: https://wiki.corp.example/
  help:
    to: https://example.com/help
    rules: [{name: desk, when: {network: office}, to: https://desk.corp.example/}]
`

func TestVariableGateAndSink(t *testing.T) {
	file := filepath.Join(t.TempDir(), "clicks.csv")
	server, err := plugintest.Start(links, runtime.Options{
		Clicks: []string{"intranet:" + file},
		Now:    func() time.Time { return time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC) },
	}, intranet.Plugin(intranet.Config{
		Office: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")},
		VPN:    []netip.Prefix{netip.MustParsePrefix("10.8.0.0/16")},
		Hosts:  []string{"wiki.corp.example"},
	}))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		visitor, path string
		status        int
		location      string
	}{
		{"10.1.2.3", "/help", 302, "https://desk.corp.example/"},
		{"203.0.113.7", "/help", 302, "https://example.com/help"},
		{"10.8.2.3", "/wiki", 302, "https://wiki.corp.example/"},
		{"203.0.113.7", "/wiki", 403, ""},
	} {
		request := httptest.NewRequest(http.MethodGet, c.path, nil)
		request.RemoteAddr = c.visitor + ":1234"
		if got := server.Do(request); got.Code != c.status || got.Header().Get("Location") != c.location {
			t.Errorf("%+v: got %d %s", c, got.Code, got.Header().Get("Location"))
		}
	}
	if _, err := server.Stop(); err != nil {
		t.Fatal(err)
	}
	const want = "2027-03-01T09:00:00Z,help,desk\n2027-03-01T09:00:00Z,help,default\n2027-03-01T09:00:00Z,wiki,default\n"
	if got, err := os.ReadFile(file); err != nil || string(got) != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
