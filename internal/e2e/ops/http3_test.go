//go:build linux

package ops

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/quic-go/quic-go"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/internal/testkit/browser"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func TestChromiumMovesToHTTP3(t *testing.T) {
	s := newIssuedSite(t).withIssuer(ninetyDays)
	s.serve(fmt.Sprintf("{domain: go.test, links: {a: /end, deck: {to: /end, password_hash: %q}, end: {body: arrived}}}",
		passhash.Hash("open sesame")))
	key := sha256.Sum256(s.mustCertificate().RawSubjectPublicKeyInfo)
	site := "https://go.test:" + servers.Port(s.secure)
	tab := browser.NewTab(t,
		chromedp.Flag("disable-quic", false),
		// Chromium uses QUIC with a private issuer only for the hosts that this names. It finds the port by Alt-Svc.
		chromedp.Flag("origin-to-force-quic-on", "go.test:1"),
		chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(key[:])),
		chromedp.Flag("host-resolver-rules", "MAP go.test 127.0.0.1, MAP * ~NOTFOUND"),
		chromedp.Flag("no-proxy-server", true))
	holds := func(condition string) bool {
		const overHTTP3 = `performance.getEntriesByType("navigation")[0].nextHopProtocol == "h3" && `
		holds, _ := chromedp.Run(tab, chromedp.Evaluate[bool](overHTTP3+condition))
		return holds
	}
	do := func(action chromedp.Action[chromedp.Void]) {
		if err := chromedp.Do(tab, action); err != nil {
			t.Fatal(err)
		}
	}
	const arrived = `document.body.textContent == "arrived"`
	servers.Eventually(t, "a redirect over HTTP/3", func() bool {
		do(chromedp.Navigate(site + "/a"))
		return holds(arrived)
	})
	do(chromedp.Navigate(site + "/deck"))
	servers.Eventually(t, "the form", func() bool { return holds(`document.activeElement.type == "password"`) })
	do(chromedp.KeyEvent("open sesame" + kb.Enter))
	servers.Eventually(t, "the form's answer", func() bool { return holds(arrived) })
}

// A second process takes some of the first's UDP packets, and must tell those clients so.
func TestAnUpgradeResetsQUICConnectionsPromptly(t *testing.T) {
	s := newIssuedSite(t).withIssuer(ninetyDays)
	first := s.serve(wholeSite, "--reuse-port", "--drain", "0s")
	visitor := &tls.Config{ServerName: "go.test", RootCAs: s.issuer.Roots}
	s.mustCertificate()
	dial := func() *servers.HTTP3 {
		c, err := servers.DialHTTP3(t, s.secure, visitor)
		if err != nil {
			t.Fatal(err)
		}
		wantRedirect(t, c.Do("GET", "/docs", ""), destination)
		return c
	}
	var connections []*servers.HTTP3
	for range 24 {
		connections = append(connections, dial())
	}
	s.serve(wholeSite, "--reuse-port")
	resets := 0
	for _, c := range connections {
		got := c.Do("GET", "/docs", "")
		if _, reset := errors.AsType[*quic.StatelessResetError](
			context.Cause(c.Context()),
		); reset ||
			strings.Contains(got.Body, "stateless reset") {
			resets++
		} else {
			wantRedirect(t, got, destination)
		}
	}
	if resets == 0 {
		t.Error("no connection reached the second process")
	}
	if code := first.Stop(syscall.SIGTERM); code != 0 {
		t.Errorf("exit %d", code)
	}
	dial()
}
