//go:build unix

package runtime_test

import (
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/rules/visitor"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/plugins/files"
	"github.com/turnout-edge/turnout/runtime/plugins/geoip"
)

func TestGeoDatabaseIsReplacedWhileServing(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile(servers.Data(t, "data/geo/"+name))
		must(t, err)
		return data
	}
	database := filepath.Join(t.TempDir(), "geo.mmdb")
	plugin := geoip.Plugin()
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	must(t, os.WriteFile(database, read("GeoIP2-Country-Test.mmdb"), 0o600))
	plugin.Flags(flags)
	must(t, flags.Parse([]string{"-geoip", database, "-country-header", "X-Country"}))
	links := linkFile(t, "links: {a: '/${country}'}")
	server, err := runtime.Start(t.Context(), []runtime.Plugin{plugin, files.Plugin()}, runtime.Options{
		Paths: []string{links}, Listen: "127.0.0.1:0", Admin: "127.0.0.1:0", TrustedProxies: visitor.LocalProxies,
	})
	must(t, err)
	defer func() { must(t, server.Stop(t.Context())) }()
	ask := func(header string) string { return servers.Get("http://"+server.Addr()+"/a", header).Location }
	if got := ask("X-Country: nz"); got != "/NZ" {
		t.Errorf("the country header gave %s", got)
	}

	must(t, os.WriteFile(database, read("GeoIP2-City-Test.mmdb"), 0o600))
	must(t, os.WriteFile(links, []byte("links: {a: '/${country}/${city}'}"), 0o600))
	servers.Eventually(t, "cities", func() bool {
		server.Reload()
		return ask("X-Forwarded-For: 81.2.69.142") == "/GB/London"
	})
	must(t, os.WriteFile(database, []byte("torn"), 0o600))
	servers.Eventually(t, "a refusal",
		func() bool { return servers.Metric(server.AdminAddr(), "turnout_geoip_reload_failures_total") > 0 })
	for _, line := range strings.Split(strings.TrimSpace(string(read("expected.tsv"))), "\n")[1:] {
		row := strings.Split(line, "\t")
		if want := "/" + strings.TrimPrefix(row[1]+"/"+url.PathEscape(row[4]),
			"/"); strings.Contains(line, "GeoIP2-City") &&
			ask("X-Forwarded-For: "+row[0]) != want {
			t.Errorf("%s is not in %s", row[0], want)
		}
	}
}
