package certs

import (
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddyserver/certmagic"
	"github.com/prometheus/client_golang/prometheus"
)

const name = "go.example.com"

// issuer is one on loopback that is never up, and counts the requests that reach it.
type issuer struct {
	*httptest.Server
	requests atomic.Int64
}

func newIssuer(t *testing.T) *issuer {
	i := &issuer{}
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		i.requests.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(i.Close)
	return i
}

// source returns one that may have a certificate for name alone.
func (i *issuer) source(t *testing.T, storage certmagic.Storage) *issued {
	loopback := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}
	source := FromIssuer(ACME{
		Storage: storage, Directory: i.URL, Plain: loopback, Secure: loopback, HandshakeTimeout: time.Minute,
		Allowed: func(asked string) bool { return asked == name },
		Unsure:  func() bool { return false },
		Log:     slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(),
	})
	t.Cleanup(source.Close)
	return source.(*issued)
}

func newStorage(t *testing.T) certmagic.Storage {
	storage, err := InFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return storage
}

func certificateFor(t *testing.T, source Source, name string) *tls.Certificate {
	conn, _ := net.Pipe()
	defer conn.Close()
	certificate, err := source.TLS().GetCertificate(&tls.ClientHelloInfo{ServerName: name, Conn: conn})
	if err != nil {
		t.Fatal(err)
	}
	return certificate
}

func TestANameWithoutLinksIsNeverOrdered(t *testing.T) {
	i := newIssuer(t)
	source := i.source(t, newStorage(t))
	if certificateFor(t, source, "other.example.com") != nil || source.Covers("other.example.com") ||
		!source.Covers(name) {
		t.Error("the wrong names are covered")
	}
	if n := i.requests.Load(); n != 0 {
		t.Errorf("the issuer got %d requests", n)
	}
}

func TestServersThatShareAStorageShareItsBackoff(t *testing.T) {
	i := newIssuer(t)
	storage := newStorage(t)
	i.source(t, storage).noteFailure(t.Context(), name, io.EOF, time.Now().Add(time.Hour))
	if certificateFor(t, i.source(t, storage), name) != nil {
		t.Error("there is a certificate")
	}
	if n := i.requests.Load(); n != 0 {
		t.Errorf("the issuer got %d requests before the next order was due", n)
	}
}

func TestAFolderThatCannotBeMadeFailsAtOnce(t *testing.T) {
	if _, err := InFolder(filepath.Join(os.DevNull, "certs")); err == nil {
		t.Error("it is taken")
	}
}

func TestOnlyHostNamesCanBeIssued(t *testing.T) {
	for host, want := range map[string]bool{
		name: true, "go.internal": true, "*.example.com": false, "192.0.2.1": false, "[::1]": false, "a_b.example": false,
	} {
		if CanIssue(host) != want {
			t.Errorf("%s: want %v", host, want)
		}
	}
}
