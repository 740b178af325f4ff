package runtime

import (
	"cmp"
	"fmt"
	"iter"
	"net"
	"net/http"
	"net/mail"
	"net/url"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/runtime/certs"
)

const challengePath = "/.well-known/acme-challenge/"

// HTTPS configures a second public port, with TLS. Its certificates come from an
// ACME issuer, whose terms of service this accepts, unless CertFile is set.
type HTTPS struct {
	// Listen is the address. If it is "", there is no such port.
	Listen string
	// Domains get a certificate, besides the domains that have links.
	Domains []string
	// Folder keeps the certificates. It is "certs" by default.
	Folder string
	// Directory is the issuer's URL, Let's Encrypt's by default. Email is the account's address, if any.
	Directory, Email string
	// CertFile and KeyFile are your own certificate, in PEM. Renewed files are picked up.
	CertFile, KeyFile string
	// NoHTTP3 leaves the UDP port of the same number closed.
	NoHTTP3 bool
}

func (h HTTPS) check() error {
	forIssuer := len(h.Domains) > 0 || h.Email != ""
	switch {
	case h.Listen == "" && (forIssuer || h.CertFile != "" || h.KeyFile != ""):
		return fmt.Errorf("%w: certificates need a port; add --https :443", ErrUsage)
	case (h.CertFile == "") != (h.KeyFile == ""):
		return fmt.Errorf("%w: --tls-cert and --tls-key go together", ErrUsage)
	case h.CertFile != "" && forIssuer:
		return fmt.Errorf("%w: with --tls-cert nothing is ordered, so leave out --https-domain and --acme-email", ErrUsage)
	}
	if address, err := mail.ParseAddress(h.Email); h.Email != "" && (err != nil || address.Address != h.Email) {
		return fmt.Errorf("%w: --acme-email is an address such as ops@example.com; got %q", ErrUsage, h.Email)
	}
	if u, err := url.Parse(h.Directory); h.Directory != "" && (err != nil || u.Host == "") {
		return fmt.Errorf("%w: --acme-directory is a URL such as %s; got %q", ErrUsage, certs.LetsEncrypt, h.Directory)
	}
	for _, written := range h.Domains {
		name, err := rules.ParseDomain(written)
		if err != nil {
			return fmt.Errorf("%w: --https-domain %s: %w", ErrUsage, written, err)
		}
		if !certs.CanIssue(name) {
			return fmt.Errorf("%w: --https-domain is a host name, such as go.example.com; got %q", ErrUsage, written)
		}
	}
	return nil
}

// openCertificates needs both ports to be open.
func (s *Server) openCertificates() (err error) {
	options := s.host.HTTPS
	folder := cmp.Or(options.Folder, "certs")
	var fleet *certs.Fleet
	if s.host.private {
		fleet = certs.InFleet(folder, s.host.fleet, s.host.Log)
	}
	s.tickets = certs.NewTickets(fleet)
	if options.CertFile != "" {
		s.certs, err = certs.FromFiles(options.CertFile, options.KeyFile, s.host.Log, s.host.Metrics, s.host.OnReload)
		if err != nil {
			return fmt.Errorf("--tls-cert: %w", err)
		}
		return nil
	}
	further := make([]string, len(options.Domains))
	for i, written := range options.Domains {
		further[i] = rules.CanonicalHost(written)
	}
	storage, err := certs.InFolder(folder)
	if err != nil {
		return fmt.Errorf("--certs: %w", err)
	}
	if fleet != nil {
		storage = fleet
	}
	s.certs = certs.FromIssuer(certs.ACME{
		Storage:          storage,
		Folder:           folder,
		Unsure:           s.domainsAreUnknown,
		Directory:        options.Directory,
		Email:            options.Email,
		Allowed:          func(name string) bool { return s.links.HasDomain(name) || slices.Contains(further, name) },
		Plain:            s.plain.Addr().(*net.TCPAddr),
		Secure:           s.secure.Addr().(*net.TCPAddr),
		HandshakeTimeout: requestTimeout,
		Log:              s.host.Log,
		Metrics:          s.host.Metrics,
	})
	if len(further) == 0 && s.lacksDomains() && !s.domainsAreUnknown() {
		s.host.Log.Warn("no link has a domain yet, so no name can get a certificate; " +
			"give your links a domain, or add --https-domain NAME")
	}
	return nil
}

func (s *Server) domainsAreUnknown() bool {
	links, ok := s.links.(interface{ KnowsDomains() bool })
	return ok && !links.KnowsDomains()
}

// lacksDomains is false for a plugin's links that cannot list their domains.
func (s *Server) lacksDomains() bool {
	links, ok := s.links.(interface{ Domains() iter.Seq[string] })
	if !ok {
		return false
	}
	for name := range links.Domains() {
		if certs.CanIssue(name) {
			return false
		}
	}
	return true
}

// answerChallenge answers an issuer's HTTP-01 challenge ahead of the links, which could match its path.
func (s *Server) answerChallenge(x *exchange) bool {
	r := &x.request
	if s.certs == nil || !strings.HasPrefix(r.Path, challengePath) {
		return false
	}
	answer, found := s.certs.Challenge(strings.Clone(rules.CanonicalHost(r.Host)), strings.Clone(r.Path))
	if found {
		x.response.text(http.StatusOK, answer, "text/plain", sandbox)
	}
	return found
}

// sendToHTTPS redirects a visitor who would otherwise type a password into a plain connection.
func (s *Server) sendToHTTPS(x *exchange, d *rules.Decision) bool {
	r := &x.request
	if s.certs == nil || !d.NeedsPassword() || d.Kind() == rules.CardPage || x.encrypted {
		return false
	}
	if r.Proxied && strings.EqualFold(x.headers.peek("X-Forwarded-Proto"), "https") {
		return false
	}
	host := rules.CanonicalHost(r.Host)
	if !s.certs.Covers(host) {
		return false
	}
	// A visitor who names no port came to port 80. If ours is another, the ports are mapped, as in a container.
	_, _, noPort := net.SplitHostPort(r.Host)
	mapped := noPort != nil && portOf(s.plain) != "80"
	if port := portOf(s.secure); port != "443" && !mapped {
		host += ":" + port
	}
	location := "https://" + host + r.Path
	if r.Query != "" {
		location += "?" + r.Query
	}
	x.response.status = http.StatusTemporaryRedirect
	x.response.set("Location", location)
	x.response.set("Cache-Control", uncached)
	return true
}

func portOf(listener net.Listener) string {
	_, port, _ := net.SplitHostPort(listener.Addr().String()) // a TCP address has one
	return port
}
