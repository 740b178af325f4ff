//go:build unix

package rediscache

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// runTLSCluster starts a Cluster of one node, which announces 127.0.0.1 and has a certificate for host.
func runTLSCluster(t *testing.T, host string) (port string, roots *x509.CertPool) {
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), DNSNames: []string{host}}
	if ip := net.ParseIP(host); ip != nil {
		template.DNSNames = nil
		template.IPAddresses = []net.IP{ip}
	}
	template.Subject.CommonName = "test"
	public, private, keyErr := ed25519.GenerateKey(nil)
	certificate, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	path := filepath.Join(t.TempDir(), "node.pem")
	if err := errors.Join(keyErr, certErr, err, os.WriteFile(path, both, 0o600)); err != nil {
		t.Fatal(err)
	}
	roots = x509.NewCertPool()
	roots.AppendCertsFromPEM(both)
	port = servers.Port(servers.Addr(t))
	node := servers.RunRedis(t, "tls-port "+port, "tls-cert-file "+path, "tls-key-file "+path, "tls-ca-cert-file "+path,
		"tls-auth-clients no", "tls-cluster yes", "cluster-enabled yes", "cluster-announce-ip 127.0.0.1",
		"cluster-port "+servers.Port(servers.Addr(t)))
	node.CLI("cluster", "addslotsrange", "0", "16383")
	servers.Eventually(t, "the cluster to form",
		func() bool { return strings.Contains(node.CLI("cluster", "info"), "cluster_state:ok") })
	return port, roots
}

func TestWhichCertificatesAClusterMayHave(t *testing.T) {
	put := func(url string, roots *x509.CertPool) error {
		s, err := Open(url, roots, time.Minute, slog.New(slog.DiscardHandler))
		if err != nil {
			return err
		}
		defer s.Close()
		return s.PutDomains(t.Context(), time.Hour, nil)
	}
	port, roots := runTLSCluster(t, "localhost")
	if err := put("rediss+cluster://localhost:"+port, roots); err != nil {
		t.Errorf("a certificate for the URL's host: %v", err)
	}
	if err := put("rediss+cluster://127.0.0.1:"+port, roots); err == nil || !strings.Contains(err.Error(), "x509") {
		t.Errorf("a certificate for another host gave %v", err)
	}
	err := put("rediss+cluster://localhost:"+port, x509.NewCertPool())
	if err == nil || !strings.Contains(err.Error(), "unknown authority") {
		t.Errorf("an unknown authority gave %v", err)
	}
}

func TestANodeMayHaveACertificateForItsOwnAddress(t *testing.T) {
	port, roots := runTLSCluster(t, "127.0.0.1")
	// The URL's own host is refused, so the cluster is found through its second address.
	s, err := Open("rediss+cluster://localhost:"+port+"?addr=127.0.0.1:"+port, roots, time.Minute,
		slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if err := s.PutDomains(t.Context(), time.Hour, nil); err != nil {
		t.Error(err)
	}
}

func TestMissingChannelRightsAreLoggedOnce(t *testing.T) {
	redis := servers.RunRedis(t, "user pop on >secret ~turnout:* resetchannels +@all")
	var log strings.Builder
	s, err := Open("redis://pop:secret@"+redis.Addr, nil, time.Minute, slog.New(slog.NewTextHandler(&log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var failures, successes atomic.Int64
	count := func(up bool) {
		if up {
			successes.Add(1)
		} else {
			failures.Add(1)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	var listening sync.WaitGroup
	listening.Go(func() { s.Listen(ctx, Listener{Process: "p", Changed: func() {}, Healthy: count}) })
	servers.Eventually(t, "two refusals", func() bool { return failures.Load() >= 2 })
	redis.CLI("acl", "setuser", "pop", "&link:*")
	servers.Eventually(t, "the advice to work", func() bool { return successes.Load() > 0 })
	stop()
	listening.Wait()
	if strings.Count(log.String(), "&link:*") != 1 || !strings.Contains(log.String(), "arriving again") {
		t.Errorf("the log is:\n%s", &log)
	}
}
