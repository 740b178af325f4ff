//go:build unix

package runtime_test

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/rules/visitor"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/plugins/standard"
)

func startSecureSite(t *testing.T, links string) (site, servers.Certificate) {
	t.Parallel()
	certificate := servers.NewCertificate(t, "go.test")
	https := runtime.HTTPS{Listen: "127.0.0.1:0", CertFile: certificate.CertFile, KeyFile: certificate.KeyFile}
	return startSite(
		t,
		linkFile(t, links),
		runtime.Options{HTTPS: https, TrustedProxies: visitor.LocalProxies},
	), certificate
}

// getSecurely asks on a new connection. The answer's body is closed.
func getSecurely(s site, config *tls.Config, path string) (http.Response, error) {
	transport := &http.Transport{TLSClientConfig: config, DisableKeepAlives: true, ForceAttemptHTTP2: true}
	request, _ := http.NewRequest(http.MethodGet, "https://"+s.HTTPSAddr()+path, nil)
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return http.Response{}, err
	}
	return *answer, answer.Body.Close()
}

func TestSessionsResume(t *testing.T) {
	s, certificate := startSecureSite(t, echoLink)
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		config := &tls.Config{
			RootCAs:            certificate.Roots,
			MaxVersion:         version,
			ClientSessionCache: tls.NewLRUClientSessionCache(1),
		}
		for _, resumed := range []bool{false, true} {
			answer, err := getSecurely(s, config, "/a")
			must(t, err)
			if answer.StatusCode != http.StatusFound || answer.TLS.DidResume != resumed ||
				answer.TLS.NegotiatedProtocol != "http/1.1" {
				t.Errorf("version %x: got %d over %q, resumed: %v", version, answer.StatusCode, answer.TLS.NegotiatedProtocol,
					answer.TLS.DidResume)
			}
		}
	}
}

func TestARenewedCertificateFileIsPickedUp(t *testing.T) {
	s, old := startSecureSite(t, echoLink)
	renewed := servers.NewCertificate(t, "new.test")
	must(t, errors.Join(os.Rename(renewed.KeyFile, old.KeyFile), os.Rename(renewed.CertFile, old.CertFile)))
	servers.Eventually(t, "the new certificate", func() bool {
		_, err := getSecurely(s, &tls.Config{RootCAs: renewed.Roots}, "/a")
		return err == nil
	})
	expiry := servers.Metric(s.AdminAddr(), "turnout_certificate_expiry_timestamp_seconds", `domain="new.test"`)
	if days := time.Until(time.Unix(int64(expiry), 0)).Hours() / 24; days < 89 || days > 91 {
		t.Errorf("the metric says that it expires in %.0f days", days)
	}
}

func TestOnlyThePasswordFormIsSentToHTTPS(t *testing.T) {
	s, certificate := startSecureSite(t, "links: {a: /to, deck: {to: /secret, password_hash: '"+passhash.Hash("x")+"'}}")
	host := "Host: go.test:" + servers.Port(s.Addr())
	secure, err := getSecurely(s, &tls.Config{RootCAs: certificate.Roots}, "/deck")
	must(t, err)
	form := secure.StatusCode
	if secure.Header.Get("Location") != "" {
		t.Fatalf("over HTTPS, the form is a redirect to %s", secure.Header.Get("Location"))
	}
	for _, c := range []struct {
		path     string
		headers  []string
		status   int
		location string
	}{
		{"/a", []string{host}, 302, "/to"},
		{"/deck?q=%2F", []string{host}, 307, "https://go.test:" + servers.Port(s.HTTPSAddr()) + "/deck?q=%2F"},
		{"/deck", []string{"Host: GO.test"}, 307, "https://go.test/deck"},
		{"/deck", []string{"Host: no-certificate.test"}, form, ""},
		{"/deck", []string{host, "X-Forwarded-Proto: https"}, form, ""},
	} {
		if got := servers.Get(s.url+c.path, c.headers...); got.Status != c.status || got.Location != c.location {
			t.Errorf("%s %q: got %d %q", c.path, c.headers, got.Status, got.Location)
		}
	}
}

func TestPlainHTTPAtTheHTTPSPortIsExplained(t *testing.T) {
	s, _ := startSecureSite(t, echoLink)
	got := servers.Get("http://" + s.HTTPSAddr() + "/a")
	if got.Status != 400 || !strings.Contains(got.Body, "https://") {
		t.Errorf("got %+v", got)
	}
}

func TestAStalledHandshakeIsClosed(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the deadline of ten seconds")
	}
	s, _ := startSecureSite(t, echoLink)
	c, err := net.Dial("tcp", s.HTTPSAddr())
	must(t, err)
	defer c.Close()
	must(t, c.SetDeadline(time.Now().Add(time.Minute)))
	_, err = c.Write([]byte{22, 3, 1, 2, 0, 1}) // the start of a ClientHello
	must(t, err)
	_, err = io.ReadAll(c)
	must(t, err)
}

func TestWrongHTTPSOptionsAreRefused(t *testing.T) {
	const addr = "127.0.0.1:0"
	for want, https := range map[string]runtime.HTTPS{
		"add --https":     {Domains: []string{"go.test"}},
		"go together":     {Listen: addr, CertFile: "cert.pem"},
		"leave out":       {Listen: addr, CertFile: "cert.pem", KeyFile: "key.pem", Email: "ops@go.test"},
		"--acme-email":    {Listen: addr, Email: "ops"},
		"without scheme":  {Listen: addr, Domains: []string{"https://go.test"}},
		`got "192.0.2.1"`: {Listen: addr, Domains: []string{"192.0.2.1"}},
		"*.go.test":       {Listen: addr, Domains: []string{"*.go.test"}},
	} {
		https.Directory = "https://" + servers.Addr(t) + "/dir"
		https.Folder = t.TempDir()
		options := runtime.Options{Paths: []string{linkFile(t, echoLink)}, Listen: addr, HTTPS: https}
		_, err := runtime.Start(t.Context(), standard.Plugins(), options)
		if !errors.Is(err, runtime.ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", https, err, want)
		}
	}
}
