//go:build unix

package ops

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// issuedFleet is POPs with --https, each with its own folder. The issuer's challenges all land on the first.
type issuedFleet struct {
	*servers.Fleet
	sites []*issuedSite
	pops  []*servers.Turnout
}

func newIssuedFleet(t *testing.T, pops int) *issuedFleet {
	f := &issuedFleet{sites: []*issuedSite{newIssuedSite(t).withIssuer(ninetyDays)}}
	f.Fleet = servers.RunFleet(t, servers.BuildTurnout(t), "")
	f.Apply([]byte(wholeSite))
	for len(f.sites) < pops {
		f.sites = append(f.sites,
			&issuedSite{t: t, plain: servers.Addr(t), secure: servers.Addr(t), certs: t.TempDir(), issuer: f.sites[0].issuer})
	}
	return f
}

func (f *issuedFleet) start(token string) {
	f.pops = nil
	for _, site := range f.sites {
		f.pops = append(f.pops, site.run("--origin", f.URL, "--token", token))
	}
}

func TestAFleetOrdersANameOnceAndResumesAnywhere(t *testing.T) {
	f := newIssuedFleet(t, 3)
	f.start(servers.POPToken)
	first := f.sites[0]
	var visitors errgroup.Group
	for _, site := range f.sites[1:] { // so whichever orders, another answers the challenge
		visitors.Go(func() error {
			_, err := site.certificate("go.test")
			return err
		})
	}
	if err := visitors.Wait(); err != nil {
		t.Fatal(err)
	}
	leaf := first.mustCertificate()
	if !leaf.Equal(f.sites[1].mustCertificate()) || !leaf.Equal(f.sites[2].mustCertificate()) || first.orders() != 1 {
		t.Fatalf("the POPs differ, after %d orders", first.orders())
	}

	overTCP, overQUIC := servers.Visitor("go.test", first.issuer.Roots), servers.Visitor("go.test", first.issuer.Roots)
	visit := func(site *issuedSite, returning bool) {
		t.Helper()
		_, state := servers.DoOver(site.secure, overTCP, "GET", "/", "")
		c, err := servers.DialHTTP3(t, site.secure, overQUIC)
		if err != nil {
			t.Fatal(err)
		}
		c.Do("GET", "/", "")
		<-c.HandshakeComplete()
		c.Do("GET", "/", "") // by now the ticket has come
		if state.DidResume != returning || c.ConnectionState().Used0RTT != returning {
			t.Errorf("resumed: %v, early data: %v; want %v", state.DidResume, c.ConnectionState().Used0RTT, returning)
		}
	}
	visit(first, false)
	visit(f.sites[1], true)

	backup := filepath.Join(t.TempDir(), "backup")
	if code, output := f.Command("export", "--backup", backup); code != 0 {
		t.Fatal(output)
	}
	saved, _ := os.ReadFile(backup)
	if text := string(
		saved,
	) + f.Origin.Output() + f.pops[1].Output() + f.pops[2].Output(); strings.Contains(
		text,
		"PRIVATE KEY",
	) {
		t.Error("a key is in the backup or a log")
	}

	f.Origin.Kill()
	f.pops[2].Kill()
	f.pops[2].Start()
	visit(f.sites[2], true)
	if !leaf.Equal(f.sites[2].mustCertificate()) {
		t.Error("a POP that started without the origin has another certificate")
	}
}

func TestAPOPThatDiesInMidOrderBlocksNobodyForLong(t *testing.T) {
	f := newIssuedFleet(t, 2)
	f.start(servers.POPToken)
	survivor, dying := f.sites[0], f.sites[1]
	survivor.issuer.Freeze()
	go dying.certificate("go.test") //nolint:errcheck // its server is killed
	servers.Eventually(t, "the POP to take the lock", func() bool {
		return servers.Metric(f.Origin.Admin, "turnout_origin_grpc_requests_total", `method="TakeLease"`) >= 2
	})
	f.pops[1].Kill()
	survivor.issuer.Thaw()
	survivor.mustCertificate() // within the patience of one handshake
}

func TestAPOPsOwnCertificateGoesOnBeingUsed(t *testing.T) {
	f := newIssuedFleet(t, 2)
	f.start(servers.ReadToken)
	own := f.sites[0].mustCertificate()
	if _, err := os.Stat(filepath.Join(f.sites[0].certs, "tickets")); err == nil {
		t.Error("a read token was given the fleet's keys")
	}
	for _, pop := range f.pops {
		pop.Kill()
	}
	f.start(servers.POPToken)
	for _, site := range f.sites {
		if !own.Equal(site.mustCertificate()) || site.orders() != 1 {
			t.Errorf("a POP has another certificate, after %d orders", site.orders())
		}
	}
}
