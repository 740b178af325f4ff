package quality

import (
	"bytes"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
)

func TestRepeats(t *testing.T) {
	repeats := NewRepeats(30 * time.Second)
	for _, step := range []struct {
		why, id, slug, ip string
		second            int
		repeat            bool
	}{
		{"the first", "1", "a", "10.0.0.0", 100, false},
		{"the first, delivered twice", "1", "a", "10.0.0.0", 100, false},
		{"soon after", "2", "a", "10.0.0.0", 129, true},
		{"the first, delivered once more", "1", "a", "10.0.0.0", 100, false},
		{"another link", "3", "b", "10.0.0.0", 130, false},
		{"another visitor", "4", "a", "10.0.1.0", 130, false},
		{"soon after a repeat", "5", "a", "10.0.0.0", 150, true},
		{"out of order", "6", "a", "10.0.0.0", 95, true},
		{"long before", "7", "a", "10.0.0.0", 10, false},
		{"a window later", "8", "a", "10.0.0.0", 180, false},
		{"no address", "9", "a", "", 180, false},
		{"no address again", "10", "a", "", 180, false},
	} {
		click := clicks.Event{
			ID:   step.id,
			Slug: step.slug,
			IP:   step.ip,
			Time: fakeclicks.Start.Add(time.Duration(step.second) * time.Second),
		}
		if got := repeats.Seen(&click); got != step.repeat {
			t.Errorf("%s: repeat is %v", step.why, got)
		}
	}
}

func TestRepeatsForgetOnlyOldVisitors(t *testing.T) {
	repeats := NewRepeats(time.Minute)
	seen := func(id string, visitor int) bool {
		return repeats.Seen(&clicks.Event{ID: id, IP: "10.0.0.0", UAHash: strconv.Itoa(visitor), Time: fakeclicks.Start})
	}
	for visitor := range 2*generationSize + 1 {
		seen("first", visitor)
	}
	if recent, old := seen("second", generationSize), seen("second", 0); !recent || old {
		t.Errorf("a recent visitor is known: %v; the oldest: %v", recent, old)
	}
}

func database(t *testing.T, kind string, networks map[string]mmdbtype.Map) string {
	t.Helper()
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: kind, IncludeReservedNetworks: true})
	if err != nil {
		t.Fatal(err)
	}
	for cidr, record := range networks {
		_, network, _ := net.ParseCIDR(cidr)
		if err := tree.Insert(network, record); err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "test.mmdb")
	if _, err := tree.WriteTo(&file); err != nil || os.WriteFile(path, file.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the database: ", err)
	}
	return path
}

func TestNetworks(t *testing.T) {
	const yes = mmdbtype.Bool(true)
	asn := database(t, "GeoLite2-ASN", map[string]mmdbtype.Map{
		"10.1.0.0/16": {"autonomous_system_number": mmdbtype.Uint32(16509)},
		"10.2.0.0/16": {"autonomous_system_number": mmdbtype.Uint32(3320)},
	})
	anonymous := database(t, "GeoIP2-Anonymous-IP", map[string]mmdbtype.Map{
		"10.2.7.99/32":      {"is_anonymous": yes, "is_tor_exit_node": yes},
		"10.3.0.0/16":       {"is_anonymous": yes, "is_hosting_provider": yes},
		"2001:db8:1:2::/64": {"is_anonymous": yes, "is_hosting_provider": yes, "is_anonymous_vpn": yes},
	})
	networks, err := OpenNetworks(asn, anonymous, HostingASNs)
	if err != nil {
		t.Fatal(err)
	}
	for ip, want := range map[string]struct {
		Marks
		score int
	}{
		"10.1.5.0":     {Marks{ASN: 16509, Hosting: true}, 60},
		"10.2.6.0":     {Marks{ASN: 3320}, 100},
		"10.2.7.0":     {Marks{ASN: 3320, Anonymous: true}, 80},
		"10.3.9.0":     {Marks{Hosting: true}, 60},
		"2001:db8:1::": {Marks{Hosting: true, Anonymous: true}, 40},
		"10.4.0.0":     {Marks{}, 100},
		"nonsense":     {Marks{}, 100},
	} {
		got := (Marker{NewRepeats(0), networks}).Mark(&clicks.Event{IP: ip})
		if got != want.Marks || got.Score(false) != want.score || got.Score(true) != 0 {
			t.Errorf("%s: %+v, scoring %d", ip, got, got.Score(false))
		}
	}
	if _, err := OpenNetworks(anonymous, asn, nil); err == nil || !strings.Contains(err.Error(), "an ASN one is needed") {
		t.Errorf("swapped databases: %v", err)
	}
}
