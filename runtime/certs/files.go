package certs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/turnout-edge/turnout/internal/base/tlsfile"
)

type files struct {
	pair         *tlsfile.Pair
	stopWatching context.CancelFunc
}

// FromFiles serves one certificate for every name, and picks up a renewed one.
// onHangup is given what to do at a SIGHUP.
func FromFiles(
	certFile, keyFile string,
	log *slog.Logger,
	metrics prometheus.Registerer,
	onHangup func(func()),
) (Source, error) {
	ctx, cancel := context.WithCancel(context.Background())
	pair, err := tlsfile.Watch(ctx, certFile, keyFile, log)
	if err != nil {
		cancel()
		return nil, err
	}
	onHangup(pair.Confirm)
	f := &files{pair: pair, stopWatching: cancel}
	metrics.MustRegister(lifetimes(f.leaves))
	if leaf := f.leaf(); lifeLeft(leaf) <= 0 {
		log.Warn("the certificate has expired, so browsers will refuse it", "file", certFile, "expired", leaf.NotAfter)
	}
	return f, nil
}

func (f *files) leaf() *x509.Certificate { return f.pair.Current().Leaf }

func (f *files) leaves() map[string]*x509.Certificate {
	leaf := f.leaf()
	name := leaf.Subject.CommonName
	if len(leaf.DNSNames) > 0 {
		name = leaf.DNSNames[0]
	}
	return map[string]*x509.Certificate{name: leaf}
}

func (f *files) TLS() *tls.Config {
	config := f.pair.Config()
	config.NextProtos = []string{http11, http10}
	return config
}

func (f *files) Covers(name string) bool { return f.leaf().VerifyHostname(name) == nil }

func (*files) Challenge(_, _ string) ([]byte, bool) { return nil, false }

func (f *files) Close() { f.stopWatching() }
