package rediscache

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"time"
)

type dialFunc = func(ctx context.Context, network, addr string) (net.Conn, error)

// tlsDialer returns nil, for go-redis's own dialer, if config is nil.
//
// A node's certificate may be for the address that the node announces, as is usual with
// a private authority, or for the URL's host: Azure's nodes announce bare addresses, and
// share a certificate for the cluster's name. crypto/tls can check only one name.
func tlsDialer(config *tls.Config, roots *x509.CertPool, urlHost string, timeout time.Duration) dialFunc {
	if config == nil {
		return nil
	}
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		nodeHost, _, err := net.SplitHostPort(addr)
		if err != nil {
			return nil, err
		}
		forNode := config.Clone()
		forNode.ServerName = nodeHost
		if net.ParseIP(nodeHost) != nil {
			forNode.ServerName = urlHost // only a name can be sent in the handshake
		}
		if !config.InsecureSkipVerify {
			forNode.InsecureSkipVerify = true // VerifyConnection takes its place
			forNode.VerifyConnection = func(state tls.ConnectionState) error {
				return verify(state.PeerCertificates, roots, nodeHost, urlHost)
			}
		}
		dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: timeout}, Config: forNode}
		return dialer.DialContext(ctx, network, addr)
	}
}

// verify checks a chain as crypto/tls does, but for either of two hosts.
func verify(chain []*x509.Certificate, roots *x509.CertPool, nodeHost, urlHost string) error {
	options := x509.VerifyOptions{DNSName: nodeHost, Roots: roots, Intermediates: x509.NewCertPool()}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	if chain[0].VerifyHostname(urlHost) == nil {
		options.DNSName = urlHost
	}
	_, err := chain[0].Verify(options)
	return err
}
