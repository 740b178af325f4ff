// Package certs provides the certificates of the HTTPS port: from an ACME issuer,
// such as Let's Encrypt, or from the operator's files.
package certs

import (
	"crypto/tls"
	"crypto/x509"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// The protocols on offer. fasthttp has no HTTP/2.
const (
	http11 = "http/1.1"
	http10 = "http/1.0"
)

// Source is where certificates come from. Names are canonical hosts. It is used concurrently.
type Source interface {
	// TLS returns the settings of the HTTPS port.
	TLS() *tls.Config
	// Covers reports whether a visitor can expect a certificate for the name.
	Covers(name string) bool
	// Challenge returns the answer that an issuer is waiting to find at a path of the plain port.
	Challenge(name, path string) (answer []byte, found bool)
	// ResetKey returns a secret that the processes which share this server's ports have alike.
	ResetKey() ([32]byte, error)
	// Close ends the work in the background.
	Close()
}

// lifetimes is a collector of when each domain's certificate starts and ends.
type lifetimes func() map[string]*x509.Certificate

var (
	startMetric = prometheus.NewDesc("turnout_certificate_start_timestamp_seconds",
		"When the certificate of a domain became valid.", []string{"domain"}, nil)
	expiryMetric = prometheus.NewDesc("turnout_certificate_expiry_timestamp_seconds",
		"When the certificate of a domain expires.", []string{"domain"}, nil)
)

func (lifetimes) Describe(out chan<- *prometheus.Desc) {
	out <- startMetric
	out <- expiryMetric
}

func (l lifetimes) Collect(out chan<- prometheus.Metric) {
	for domain, leaf := range l() {
		out <- prometheus.MustNewConstMetric(startMetric, prometheus.GaugeValue, float64(leaf.NotBefore.Unix()), domain)
		out <- prometheus.MustNewConstMetric(expiryMetric, prometheus.GaugeValue, float64(leaf.NotAfter.Unix()), domain)
	}
}

// lifeLeft returns the share of a certificate's life that remains: 1 when new, and 0 or less once expired.
func lifeLeft(leaf *x509.Certificate) float64 {
	return float64(time.Until(leaf.NotAfter)) / float64(leaf.NotAfter.Sub(leaf.NotBefore))
}
