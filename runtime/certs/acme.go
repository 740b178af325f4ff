package certs

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
	"github.com/mholt/acmez/v3"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/turnout-edge/turnout/rules"
)

// LetsEncrypt is the directory of the default issuer.
const LetsEncrypt = certmagic.LetsEncryptProductionCA

// orderPatience is how long a handshake waits for its name's first certificate.
const orderPatience = 30 * time.Second

// ACME says how to get certificates from an issuer.
type ACME struct {
	// Storage keeps the account, the certificates, their keys and the failed orders.
	Storage certmagic.Storage
	// Folder is this server's own, which Storage is in or keeps its copy in.
	Folder string
	// Directory is the issuer's URL, and Email the account's address, if any.
	Directory, Email string
	// Allowed reports whether a name may have a certificate.
	Allowed func(name string) bool
	// Unsure reports whether the names that have links are still unknown. Stored certificates then serve.
	Unsure func() bool
	// Plain and Secure are the open ports, at which the issuer's challenges arrive.
	Plain, Secure *net.TCPAddr
	// HandshakeTimeout starts anew for a handshake that has waited for an order.
	HandshakeTimeout time.Duration

	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// issued is the Source of ACME. certmagic orders, stores and renews the certificates.
//
// Its on-demand mode is not used, because that renews a certificate only when a visitor comes,
// and holds each handshake for minutes while an order fails. Here a handshake starts a job.
type issued struct {
	options ACME
	cache   *certmagic.Cache
	storage certmagic.Storage
	// magic and issuer load certificates and answer challenges. Orders go through an orderer.
	magic        *certmagic.Config
	issuer       *certmagic.ACMEIssuer
	issuerKey    string
	failures     prometheus.Counter
	failedOrders *prometheus.GaugeVec

	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	mu   sync.Mutex
	jobs map[string]*job
	// names are those that have had a job, and still have links.
	names    map[string]bool
	orderers map[string]*orderer
	// shown has the time of the next order for each name that is backing off.
	shown map[string]time.Time
}

// CanIssue reports whether a name is of a kind that ACME's challenges can prove: no address or wildcard.
func CanIssue(name string) bool {
	return certmagic.SubjectQualifiesForCert(name) && !strings.ContainsAny(name, "*[/_") && !certmagic.SubjectIsIP(name)
}

// isPublic reports whether a public issuer could certify the name.
func isPublic(name string) bool {
	return strings.Contains(name, ".") && certmagic.SubjectQualifiesForPublicCert(name)
}

// FromIssuer gets each name's certificate at its first handshake, and keeps it renewed.
func FromIssuer(options ACME) Source {
	options.Directory = cmp.Or(options.Directory, LetsEncrypt)
	s := &issued{
		options: options, storage: withoutUnnamedAccount{options.Storage},
		jobs: map[string]*job{}, names: map[string]bool{}, orderers: map[string]*orderer{}, shown: map[string]time.Time{},
	}
	s.life, s.end = context.WithCancel(context.Background())
	metrics := promauto.With(options.Metrics)
	s.failures = metrics.NewCounter(prometheus.CounterOpts{
		Name: "turnout_certificate_failures_total", Help: "Attempts to get or renew a certificate that failed.",
	})
	s.failedOrders = metrics.NewGaugeVec(prometheus.GaugeOpts{
		Name: "turnout_certificate_failed_orders", Help: "A domain's failed orders since its last certificate.",
	}, []string{"domain"})
	s.cache = certmagic.NewCache(certmagic.CacheOptions{
		GetConfigForCert: func(held certmagic.Certificate) (*certmagic.Config, error) {
			return s.ordererOf(held.Names[0]).Config, nil
		},
		Logger: zapLogger(options.Log, nil),
	})
	s.magic, s.issuer = s.newConfig(nil, nil)
	s.issuerKey = s.issuer.IssuerKey()
	options.Metrics.MustRegister(lifetimes(s.leaves))
	s.background.Go(s.followLinks)
	return s
}

// InFolder returns the storage of one server. A folder that cannot be written is an
// error here, at the start, and not at some visitor's handshake.
func InFolder(folder string) (certmagic.Storage, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	probe, err := os.CreateTemp(folder, "probe")
	if err != nil {
		return nil, err
	}
	return &certmagic.FileStorage{Path: folder}, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (s *issued) TLS() *tls.Config {
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		NextProtos:     []string{http11, http10, acmez.ACMETLS1Protocol},
		GetCertificate: s.certificate,
	}
}

func (s *issued) mayOrder(name string) bool {
	return s.options.Allowed(name) && CanIssue(name) && (isPublic(name) || s.options.Directory != LetsEncrypt)
}

// mayHold reports whether a name's certificate belongs in memory.
func (s *issued) mayHold(name string) bool {
	return s.mayOrder(name) ||
		s.options.Unsure() && CanIssue(name) && s.storage.Exists(s.life, certmagic.StorageKeys.SiteCert(s.issuerKey, name))
}

// Covers finds out by an order whether a private issuer certifies a name such as go.internal.
func (s *issued) Covers(name string) bool {
	if !s.mayOrder(name) || isPublic(name) {
		return s.mayOrder(name)
	}
	if _, found := s.newest(name); !found {
		s.await(s.start(strings.Clone(name)))
	}
	_, found := s.newest(name)
	return found
}

func (s *issued) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	name := rules.CanonicalHost(hello.ServerName)
	// Another POP may have ordered a name whose links have yet to arrive here.
	if slices.Equal(hello.SupportedProtos, []string{acmez.ACMETLS1Protocol}) && CanIssue(name) {
		return s.magic.GetCertificate(hello)
	}
	held, found := s.newest(name)
	if found && lifeLeft(held.Leaf) > overdue {
		return &held.Certificate, nil
	}
	if s.mayHold(name) {
		tried := s.start(name)
		if !found || held.Expired() {
			s.await(tried)
			_ = hello.Conn.SetDeadline(time.Now().Add(s.options.HandshakeTimeout)) // it fails only if the handshake will too
			held, found = s.newest(name)
		}
	}
	if !found {
		return nil, nil //nolint:nilnil // crypto/tls then tells the client that the name is unknown
	}
	return &held.Certificate, nil
}

func (s *issued) await(tried <-chan struct{}) {
	select {
	case <-tried:
	case <-s.life.Done():
	case <-time.After(orderPatience):
	}
}

// newest returns the name's certificate in memory. There are two for a moment during a renewal.
func (s *issued) newest(name string) (certmagic.Certificate, bool) {
	held := s.cache.AllMatchingCertificates(name)
	if len(held) == 0 {
		return certmagic.Certificate{}, false
	}
	byEnd := func(a, b certmagic.Certificate) int { return a.Leaf.NotAfter.Compare(b.Leaf.NotAfter) }
	return slices.MaxFunc(held, byEnd), true
}

func (s *issued) Challenge(name, path string) ([]byte, bool) {
	if !CanIssue(name) {
		return nil, false
	}
	request := &http.Request{Method: http.MethodGet, Host: name, URL: &url.URL{Path: path}}
	var answer challengeAnswer
	found := s.issuer.HandleHTTPChallenge(&answer, request.WithContext(s.life))
	return answer, found
}

// challengeAnswer is an http.ResponseWriter that keeps only the body.
type challengeAnswer []byte

func (*challengeAnswer) Header() http.Header { return http.Header{} }
func (*challengeAnswer) WriteHeader(int)     {}
func (a *challengeAnswer) Write(p []byte) (int, error) {
	*a = append(*a, p...)
	return len(p), nil
}

func (s *issued) leaves() map[string]*x509.Certificate {
	leaves := map[string]*x509.Certificate{}
	for _, name := range s.knownNames() {
		if held, found := s.newest(name); found {
			leaves[name] = held.Leaf
		}
	}
	return leaves
}

func (s *issued) Close() {
	s.mu.Lock()
	s.end() // under the lock, so that no job starts after the wait
	s.mu.Unlock()
	s.background.Wait()
	s.cache.Stop()
}
