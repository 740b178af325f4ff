//go:build unix

package ops

import (
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/internal/testkit/browser"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

const (
	ninetyDays   = 90 * 24 * time.Hour
	expiryMetric = "turnout_certificate_expiry_timestamp_seconds"
	// wholeSite has a pattern that matches the path of a challenge too.
	wholeSite = "{domain: go.test, patterns: {'/{rest...}': " + destination + "}}"
)

// issuedSite is the ports, the folder and the issuer of a server with --https.
type issuedSite struct {
	t                    *testing.T
	plain, secure, certs string
	issuer               *servers.Pebble
	// binary is "" for the usual one.
	binary string
}

func newIssuedSite(t *testing.T) *issuedSite {
	t.Parallel()
	return &issuedSite{t: t, plain: servers.Addr(t), secure: servers.Addr(t), certs: filepath.Join(t.TempDir(), "certs")}
}

func (s *issuedSite) withIssuer(life time.Duration) *issuedSite {
	s.issuer = servers.RunPebble(s.t, s.plain, s.secure, life)
	return s
}

func (s *issuedSite) serve(links string, args ...string) *servers.Turnout {
	return s.run(append(args, servers.WriteLinks(s.t, []byte(links)))...)
}

func (s *issuedSite) run(args ...string) *servers.Turnout {
	binary := cmp.Or(s.binary, servers.BuildTurnout(s.t))
	admin := servers.Addr(s.t)
	args = append([]string{
		"serve", "--clicks", "none", "--admin", admin,
		"--listen", s.plain, "--https", s.secure, "--certs", s.certs, "--acme-directory", s.issuer.Directory,
	}, args...)
	command := func() *exec.Cmd {
		cmd := exec.Command(binary, args...)
		cmd.Env = append(os.Environ(), "SSL_CERT_FILE="+s.issuer.TrustFile)
		return cmd
	}
	ready := func() bool { return servers.Get("http://"+admin+"/readyz").Status == http.StatusOK }
	return &servers.Turnout{Process: servers.Run(s.t, command, ready), Admin: admin}
}

// certificate shakes hands, and returns the certificate if it is valid for the name.
func (s *issuedSite) certificate(name string) (*x509.Certificate, error) {
	c, err := tls.Dial("tcp", s.secure, &tls.Config{ServerName: name, RootCAs: s.issuer.Roots})
	if err != nil {
		return nil, err
	}
	return c.ConnectionState().PeerCertificates[0], c.Close()
}

// mustCertificate returns the certificate of go.test.
func (s *issuedSite) mustCertificate() *x509.Certificate {
	s.t.Helper()
	leaf, err := s.certificate("go.test")
	if err != nil {
		s.t.Fatal(err)
	}
	return leaf
}

func (s *issuedSite) orders() int { return strings.Count(s.issuer.Output(), "Added order") }

func TestEitherChallengeAloneGetsACertificate(t *testing.T) {
	t.Parallel()
	for _, challenge := range []string{"HTTP-01", "TLS-ALPN-01"} {
		t.Run(challenge, func(t *testing.T) {
			s := newIssuedSite(t)
			curl := servers.Need(t, "curl", "curl")
			closed := servers.Addr(t)
			if challenge == "HTTP-01" {
				s.issuer = servers.RunPebble(t, s.plain, closed, ninetyDays)
			} else {
				s.issuer = servers.RunPebble(t, closed, s.secure, ninetyDays)
			}
			s.serve(wholeSite, "--acme-email", "ops@go.test")
			got := run(t, curl, "-sS", "--noproxy", "*", "--cacert", s.issuer.RootFile, "--connect-to", "::"+s.secure,
				"-w", "%{http_code} %{redirect_url}", "https://go.test/docs")
			if got != "302 "+destination {
				t.Errorf("curl got %q", got)
			}
			wantRedirect(t, servers.Get("http://"+s.plain+"/.well-known/acme-challenge/none", "Host: go.test"), destination)
		})
	}
}

func TestOnlyNamesWithLinksCostAnOrder(t *testing.T) {
	s := newIssuedSite(t).withIssuer(ninetyDays)
	const warning = "no name can get a certificate"
	server := s.serve(docsLink)
	if !strings.Contains(server.Output(), warning) {
		t.Errorf("links without a domain gave no warning:\n%s", server.Output())
	}
	server.Kill()
	server = s.serve(docsLink, "--https-domain", "Further.test")
	for _, name := range []string{"made-up.test", "www.further.test", "127.0.0.1"} {
		if _, err := s.certificate(name); err == nil {
			t.Errorf("%s got a certificate", name)
		}
	}
	results := make(chan error)
	for range 8 {
		go func() {
			_, err := s.certificate("further.test")
			results <- err
		}()
	}
	for range 8 {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
	if output := server.Output(); s.orders() != 1 || strings.Contains(output, warning) ||
		strings.Contains(output, "made-up") {
		t.Errorf("got %d orders, and this log:\n%s", s.orders(), output)
	}
}

func TestCertificatesOutliveTheServerAndTheIssuer(t *testing.T) {
	s := newIssuedSite(t).withIssuer(ninetyDays)
	server := s.serve(wholeSite, "--https-domain", "late.test", "--drain", "0")
	first := s.mustCertificate()
	s.issuer.Kill()
	if code := server.Stop(syscall.SIGTERM); code != 0 {
		t.Errorf("the server ended with %d", code)
	}
	server.Start()
	servers.Eventually(t, "the expiry, before any visitor", func() bool {
		return servers.Metric(server.Admin, expiryMetric, `domain="go.test"`) == float64(first.NotAfter.Unix())
	})
	if !s.mustCertificate().Equal(first) {
		t.Error("the restart changed the certificate")
	}
	_, err := s.certificate("late.test")
	if err == nil || servers.Metric(server.Admin, "turnout_certificate_failures_total") == 0 {
		t.Errorf("an order without an issuer gave %v, or was not counted", err)
	}
	if code := server.Stop(syscall.SIGTERM); code != 0 {
		t.Errorf("with an order pending, the server ended with %d", code)
	}
	keys := 0
	err = filepath.WalkDir(s.certs, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && filepath.Ext(path) != ".key" {
			return err
		}
		if !entry.IsDir() {
			keys++
		}
		info, err := entry.Info()
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	})
	if err != nil || keys < 2 {
		t.Errorf("found %d keys, want the account's and the domain's: %v", keys, err)
	}
}

// A certificate with under 50 minutes left is due, whatever its age.
func TestADueCertificateIsRenewedWithoutAVisitor(t *testing.T) {
	s := newIssuedSite(t).withIssuer(30 * time.Minute)
	server := s.serve(wholeSite)
	first := s.mustCertificate()
	server.Kill()
	server.Start()
	servers.Eventually(t, "a renewal", func() bool { return strings.Contains(server.Output(), "renewal=true") })
	servers.Eventually(t, "the new certificate", func() bool { return !s.mustCertificate().Equal(first) })

	s.issuer.Kill()
	server.Kill()
	server.Start()
	servers.Eventually(t, "a failed renewal",
		func() bool { return servers.Metric(server.Admin, "turnout_certificate_failures_total") > 0 })
	s.mustCertificate()
}

func TestARunningServerRenews(t *testing.T) {
	s := newIssuedSite(t).withIssuer(5 * time.Second)
	s.serve(wholeSite)
	seen := map[string]bool{}
	servers.Eventually(t, "a second certificate", func() bool {
		if leaf, err := s.certificate("go.test"); err == nil { // on a slow machine, one may expire on its way
			seen[leaf.SerialNumber.String()] = true
		}
		time.Sleep(100 * time.Millisecond) // between visitors
		return len(seen) == 2
	})
}

func TestChromiumTypesAPasswordOnlyOverHTTPS(t *testing.T) {
	s := newIssuedSite(t).withIssuer(ninetyDays)
	s.serve(fmt.Sprintf("{domain: go.test, links: {deck: {to: /end, password_hash: %q}, end: {body: arrived}}}",
		passhash.Hash("open sesame")))
	key := sha256.Sum256(s.mustCertificate().RawSubjectPublicKeyInfo)
	tab := browser.NewTab(t,
		chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(key[:])),
		chromedp.Flag("host-resolver-rules", "MAP go.test 127.0.0.1, MAP * ~NOTFOUND"),
		chromedp.Flag("no-proxy-server", true))
	for _, step := range []struct {
		do   chromedp.Action[chromedp.Void]
		then string
	}{
		{chromedp.Navigate("http://go.test:" + servers.Port(s.plain) + "/deck"), `document.activeElement.type == "password"`},
		{chromedp.KeyEvent("open sesame" + kb.Enter), `document.body.textContent == "arrived"`},
	} {
		if err := chromedp.Do(tab, step.do); err != nil {
			t.Fatal(err)
		}
		servers.Eventually(t, step.then, func() bool {
			holds, _ := chromedp.Run(tab, chromedp.Evaluate[bool](`location.protocol == "https:" && `+step.then))
			return holds
		})
	}
}

const failedMetric = "turnout_certificate_failed_orders"

func TestAFailedOrderIsNotRepeatedAfterARestart(t *testing.T) {
	s := newIssuedSite(t)
	s.issuer = servers.RunPebble(t, servers.Addr(t), servers.Addr(t), ninetyDays)
	server := s.serve(wholeSite)
	if _, err := s.certificate("go.test"); err == nil {
		t.Fatal("a name whose challenges fail got a certificate")
	}
	orders := s.orders()
	server.Kill()
	server.Start()
	if _, err := s.certificate("go.test"); err == nil || s.orders() != orders {
		t.Errorf("got %v and %d orders, want %d", err, s.orders(), orders)
	}
	output := server.Output()
	if servers.Metric(server.Admin, failedMetric, `domain="go.test"`) != 1 || !strings.Contains(output, "acme:error") {
		t.Errorf("the metric or the issuer's error is missing:\n%s", output)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	s := newIssuedSite(t).withIssuer(ninetyDays)
	issuer, _ := url.Parse(strings.TrimSuffix(s.issuer.Directory, "/dir"))
	proxy := httputil.NewSingleHostReverseProxy(issuer)
	proxy.Transport = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	limiter := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.Path, "order") {
			proxy.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/problem+json")
		w.Header().Set("Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT")
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, `{"type": "urn:ietf:params:acme:error:rateLimited", "detail": "slow down", "status": 429}`)
	}))
	defer limiter.Close()
	s.issuer.Directory = limiter.URL + "/dir"
	trusted := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: limiter.Certificate().Raw})
	if err := os.WriteFile(s.issuer.TrustFile, trusted, 0o600); err != nil {
		t.Fatal(err)
	}
	server := s.serve(wholeSite)
	_, err := s.certificate("go.test")
	if output := server.Output(); err == nil || !strings.Contains(output, "next_try=2100-01-01") {
		t.Errorf("got %v, and this log:\n%s", err, output)
	}
}

func TestADamagedCertificateIsReplaced(t *testing.T) {
	s := newIssuedSite(t).withIssuer(ninetyDays)
	server := s.serve(wholeSite)
	for _, extension := range []string{"crt", "key", "json"} {
		first := s.mustCertificate()
		server.Kill()
		files, _ := filepath.Glob(filepath.Join(s.certs, "certificates", "*", "go.test", "*."+extension))
		info, err := os.Stat(files[0])
		if err := errors.Join(err, os.Truncate(files[0], info.Size()-100)); err != nil {
			t.Fatal(err)
		}
		server.Start()
		if s.mustCertificate().Equal(first) {
			t.Errorf("the certificate with a cut .%s file is still served", extension)
		}
	}
}

func TestManyNewNamesAtOnce(t *testing.T) {
	s := newIssuedSite(t).withIssuer(ninetyDays)
	var names []string
	for i := range 60 {
		names = append(names, fmt.Sprintf("n%d.test", i))
	}
	s.binary = servers.BuildRelease(t) // the race detector would use up the handshakes' patience
	server := s.serve(fmt.Sprintf("{domain: [%s], links: {a: /a}}", strings.Join(names, ",")))
	var visitors sync.WaitGroup
	for _, name := range names {
		visitors.Go(func() {
			if _, err := s.certificate(name); err != nil {
				t.Errorf("%s: %v\n%s", name, err, server.Output())
			}
		})
	}
	visitors.Wait()
}

func TestAPasswordFormStaysWhereNoCertificateCanCome(t *testing.T) {
	s := newIssuedSite(t).withIssuer(ninetyDays)
	server := s.serve(fmt.Sprintf("{domain: [localhost, a.internal, b.internal, a_b.example.com, go.example.com], "+
		"links: {deck: {to: /end, password_hash: %q}}}", passhash.Hash("open sesame")))
	status := func(host string) int { return servers.Get("http://"+s.plain+"/deck", "Host: "+host).Status }
	if got := status("b.internal"); got != http.StatusTemporaryRedirect {
		t.Errorf("a name that a private issuer certifies got %d:\n%s", got, server.Output())
	}
	s.issuer.Kill()
	for host, want := range map[string]int{"localhost": 200, "a.internal": 200, "a_b.example.com": 200, "go.example.com": 307} {
		if got := status(host); got != want {
			t.Errorf("%s: got %d, want %d", host, got, want)
		}
	}
	c, err := tls.Dial("tcp", s.secure,
		&tls.Config{ServerName: "b.internal", RootCAs: s.issuer.Roots, NextProtos: []string{"http/1.0"}})
	if err != nil {
		t.Fatal("a client that offers only HTTP/1.0:", err)
	}
	c.Close()
}
