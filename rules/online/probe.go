package online

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/turnout-edge/turnout/internal/base/version"
	"github.com/turnout-edge/turnout/rules/location"
)

const (
	maxRedirects   = 20 // as in browsers
	maxHeaderBytes = 256 << 10
	// knownHost always exists. A resolver that cannot find it is cut off from the internet.
	knownHost = "a.root-servers.net."
)

type state int

const (
	unsure state = iota
	alive
	dead
	private
)

// verdict is what became of a destination. Its reason has no text of a server's
// but an escaped URL, so that a server cannot write into a CI log.
type verdict struct {
	state  state
	reason string
}

// prober makes the requests of one check.
type prober struct {
	requestTimeout time.Duration
	transport      *http.Transport
	userAgent      string
	dnsWorks       func() bool

	mutex sync.Mutex
	hosts map[string]*semaphore.Weighted
}

func newProber(ctx context.Context, c Checker) *prober {
	return &prober{
		requestTimeout: c.RequestTimeout,
		transport: &http.Transport{
			Proxy:                  nil, // a proxy would choose the address itself, past the guard in dial
			DialContext:            c.dial,
			TLSHandshakeTimeout:    c.RequestTimeout,
			DisableKeepAlives:      true, // hanging up is what stops a body
			MaxResponseHeaderBytes: maxHeaderBytes,
		},
		userAgent: "Turnout/" + version.String() + " (link checker bot; +https://github.com/turnout-edge/turnout)",
		dnsWorks: sync.OnceValue(func() bool {
			ctx, cancel := context.WithTimeout(ctx, c.RequestTimeout)
			defer cancel()
			_, err := c.Network.Lookup(ctx, knownHost)
			return err == nil
		}),
		hosts: map[string]*semaphore.Weighted{},
	}
}

// probe follows a destination to its end. It keeps cookies on the way, since some
// sites redirect to the same URL until the visitor has one.
func (p *prober) probe(ctx context.Context, d *destination) verdict {
	if d.url == nil {
		return verdict{unsure, "not requested, since it is not a well-formed URL"}
	}
	jar, _ := cookiejar.New(nil) // it never fails
	seen := map[string]bool{}
	at := d.url
	for hop := range maxRedirects + 1 {
		visit := fmt.Sprint(at, jar.Cookies(at))
		if seen[visit] {
			return verdict{dead, "redirect loop"}
		}
		seen[visit] = true
		next, v := p.step(ctx, at, jar, d.needsLogin)
		if next == nil {
			if hop > 0 {
				// The query is left out, since a site may have put a token there.
				shown, _, _ := strings.Cut(at.String(), "?")
				v.reason += ", after a redirect to " + shown
			}
			return v
		}
		at = next
	}
	return verdict{dead, fmt.Sprintf("redirect loop, or more than %d redirects", maxRedirects)}
}

// step makes one request, and returns either the next URL or a verdict. It uses
// GET, since servers refuse HEAD or answer it wrongly, and reads only the headers.
func (p *prober) step(ctx context.Context, at *url.URL, jar http.CookieJar, needsLogin bool) (*url.URL, verdict) {
	slots := p.slots(hostOf(at))
	if err := slots.Acquire(ctx, 1); err != nil {
		return nil, p.failure(ctx, err)
	}
	defer slots.Release(1)
	requestCtx, cancel := context.WithTimeout(ctx, p.requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(requestCtx, http.MethodGet, at.String(), nil)
	if err != nil {
		return nil, p.failure(ctx, err)
	}
	request.Header.Set("User-Agent", p.userAgent)
	request.Header.Set("Accept", "text/html,*/*;q=0.8")
	for _, cookie := range jar.Cookies(at) {
		request.AddCookie(cookie)
	}
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		return nil, p.failure(ctx, err)
	}
	defer response.Body.Close()
	jar.SetCookies(at, response.Cookies())

	next, err := response.Location()
	switch {
	case response.StatusCode/100 != 3 || err != nil:
		return nil, judgeStatus(response.StatusCode, needsLogin)
	case !location.IsWeb(next.Scheme):
		return nil, verdict{state: alive} // it opens an app
	}
	return asSent(next), verdict{}
}

// slots returns the limit on a host's requests, which redirects from other hosts share.
func (p *prober) slots(host string) *semaphore.Weighted {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.hosts[host] == nil {
		p.hosts[host] = semaphore.NewWeighted(maxRequestsPerHost)
	}
	return p.hosts[host]
}

func judgeStatus(status int, needsLogin bool) verdict {
	reason := strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status)))
	switch {
	case status/100 == 2:
		return verdict{state: alive}
	case needsLogin: // sites hide private pages behind a 404
		return verdict{unsure, reason + " without its credentials"}
	case status == http.StatusNotFound || status == http.StatusGone:
		return verdict{dead, reason}
	}
	return verdict{unsure, reason}
}

// failure judges a request that got no answer. ctx is that of the whole check.
func (p *prober) failure(ctx context.Context, err error) verdict {
	dnsError, isDNS := errors.AsType[*net.DNSError](err)
	netError, isNet := errors.AsType[net.Error](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, errPrivate):
		return verdict{state: private}
	case ctx.Err() != nil:
		return verdict{unsure, "not checked before --timeout"}
	case isDNS && dnsError.IsNotFound && p.dnsWorks():
		return verdict{dead, "no such host"}
	case isDNS:
		return verdict{unsure, "the DNS lookup failed; this machine may be offline"}
	case isNet && netError.Timeout():
		return verdict{unsure, "timeout: no answer in time"}
	case isCertificate:
		return verdict{unsure, "its TLS certificate is expired, untrusted or for another host"}
	case isOperation && operation.Op == "dial":
		return verdict{unsure, "cannot connect"}
	}
	return verdict{unsure, "no valid HTTP answer"}
}
