// Package tlsfile makes TLS settings from PEM files.
package tlsfile

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"

	"github.com/turnout-edge/turnout/internal/base/watch"
)

// Roots returns the certificates in a file or, for "", nil: the system's.
func Roots(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil //nolint:nilnil // crypto/tls takes nil for the system's roots
	}
	text, err := os.ReadFile(path) //nolint:gosec // the user names the file
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return roots, nil
}

// Pair is a certificate and its key, as their files last were when sound.
type Pair struct {
	certFile, keyFile string
	watcher           *watch.Watcher
	current           atomic.Pointer[tls.Certificate]
}

// Watch loads a pair. Until ctx ends, a renewed one is picked up without a restart.
func Watch(ctx context.Context, certFile, keyFile string, log *slog.Logger) (*Pair, error) {
	p := &Pair{certFile: certFile, keyFile: keyFile}
	p.watcher = watch.New(func() []string { return []string{certFile, keyFile} })
	first, err := p.read()
	if err != nil {
		return nil, err
	}
	p.current.Store(first)
	p.watcher.Start(func() {
		if err := p.reload(); err != nil && p.watcher.Failed(err) {
			log.Error("keeping the last good certificate", "error", err)
		}
	})
	context.AfterFunc(ctx, func() { p.watcher.Stop(ctx) })
	return p, nil
}

func (p *Pair) reload() error {
	next, err := p.read()
	if err != nil {
		return err
	}
	status := p.watcher.Status(p.certFile)
	switch {
	case !status.Finished:
		return fmt.Errorf("%s is still being written", p.certFile)
	case len(next.Certificate) < len(p.Current().Certificate) && !status.Confirmed:
		return fmt.Errorf("%s has a shorter chain than before, so it may be cut short; %s", p.certFile, watch.HowToConfirm)
	}
	p.current.Store(next)
	return nil
}

// read refuses a chain with a damaged part, which crypto/tls would leave out in silence.
func (p *Pair) read() (*tls.Certificate, error) {
	chain, err := os.ReadFile(p.certFile)
	if err != nil {
		return nil, err
	}
	key, err := os.ReadFile(p.keyFile)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, err
	}
	if !IsWholePEM(chain) {
		return nil, fmt.Errorf("%s is cut short, or one of its certificates is damaged", p.certFile)
	}
	return &pair, nil
}

// IsWholePEM reports whether every block that begins in a text can be read.
func IsWholePEM(text []byte) bool {
	begun := bytes.Count(text, []byte("-----BEGIN"))
	for ; ; begun-- {
		block, rest := pem.Decode(text)
		if block == nil {
			return begun == 0 && !bytes.HasPrefix(bytes.TrimSpace(rest), []byte("-"))
		}
		text = rest
	}
}

// Current returns the pair in use.
func (p *Pair) Current() *tls.Certificate { return p.current.Load() }

// Confirm reads the files again, and takes even a shorter chain.
func (p *Pair) Confirm() { p.watcher.Poke() }

// Config returns the settings of a server that uses the pair.
func (p *Pair) Config() *tls.Config {
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return p.Current(), nil },
	}
}
