package certs

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/caddyserver/certmagic"

	"github.com/turnout-edge/turnout/internal/base/tlsfile"
)

func init() {
	// certmagic's own pace is ten orders in ten seconds, at which handshakes for many new names time out.
	// This one is well within Let's Encrypt's limits for each second; those for hours come with a Retry-After.
	certmagic.RateLimitEventsWindow = time.Second
}

// withoutUnnamedAccount leaves the account that has no address out of the list of accounts. It is
// still found by its name. An order that saw it listed while half saved would take "default" for an address.
type withoutUnnamedAccount struct{ certmagic.Storage }

func (s withoutUnnamedAccount) List(ctx context.Context, folder string, recursive bool) ([]string, error) {
	keys, err := s.Storage.List(ctx, folder, recursive)
	return slices.DeleteFunc(keys, func(key string) bool { return strings.HasSuffix(key, "/users/default") }), err
}

// orderer orders and renews the certificate of one name. Each name has its own, because
// the issuer's Retry-After shows only in the log of the client that received it.
type orderer struct {
	*certmagic.Config
	source  *issued
	name    string
	retryAt atomic.Pointer[time.Time]
}

func (s *issued) ordererOf(name string) *orderer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.orderers[name] == nil {
		o := &orderer{source: s, name: name}
		o.Config, _ = s.newConfig(o.onEvent, o.onRefusal)
		s.orderers[name] = o
	}
	return s.orderers[name]
}

// eventHandler is certmagic's OnEvent.
type eventHandler = func(ctx context.Context, event string, data map[string]any) error

func (s *issued) newConfig(
	onEvent eventHandler,
	onRefusal func(http.Header),
) (*certmagic.Config, *certmagic.ACMEIssuer) {
	log := zapLogger(s.options.Log, onRefusal)
	config := certmagic.New(s.cache, certmagic.Config{
		Storage: s.storage,
		OCSP:    certmagic.OCSPConfig{DisableStapling: true}, // browsers do not need it, and Let's Encrypt has ended it
		OnEvent: onEvent,
		// InFolder has checked it, and a POP that died in this check would leave its file with the fleet.
		DisableStorageCheck: true,
		Logger:              log,
	})
	// certmagic finds these ports taken, and so leaves the challenges to us.
	template := certmagic.ACMEIssuer{
		CA:             s.options.Directory,
		Email:          s.options.Email,
		Agreed:         true,
		AltHTTPPort:    s.options.Plain.Port,
		AltTLSALPNPort: s.options.Secure.Port,
		Logger:         log,
	}
	if !s.options.Secure.IP.IsUnspecified() {
		template.ListenHost = s.options.Secure.IP.String()
	}
	issuer := certmagic.NewACMEIssuer(config, template)
	config.Issuers = []certmagic.Issuer{issuer}
	return config, issuer
}

func (o *orderer) onRefusal(header http.Header) {
	o.retryAt.Store(new(parseRetryAfter(header.Get("Retry-After"), time.Now())))
}

// onEvent runs while certmagic holds the name's lock, so processes that share a folder share the backoff too.
func (o *orderer) onEvent(ctx context.Context, event string, data map[string]any) error {
	s := o.source
	switch event {
	case "cert_obtaining":
		o.retryAt.Store(&time.Time{})
		if !s.mayOrder(o.name) {
			return certmagic.ErrNoRetry{Err: fmt.Errorf("%s no longer has links", o.name)}
		}
		if err := s.checkBackoff(ctx, o.name); err != nil {
			return certmagic.ErrNoRetry{Err: err}
		}
	case "cert_obtained":
		s.options.Log.Info("got a certificate", "domain", o.name, "renewal", data["renewal"])
		s.clearBackoff(ctx, o.name)
	case "cert_failed":
		if failure, ok := data["error"].(error); ok && s.life.Err() == nil {
			s.noteFailure(s.life, o.name, failure, *o.retryAt.Load())
		}
		s.endJob(o.name) // or certmagic would retry at its own pace
	}
	return nil
}

// removeIfDamaged deletes a stored certificate that cannot be used, so that a new one is ordered.
func (s *issued) removeIfDamaged(ctx context.Context, name string) error {
	if !s.isDamaged(ctx, name) {
		return nil
	}
	s.sleep(time.Second) // another process may be halfway through saving a renewal
	if !s.isDamaged(ctx, name) {
		return nil
	}
	s.failures.Inc()
	s.options.Log.Error("a stored certificate is damaged; ordering a new one", "domain", name)
	return s.storage.Delete(ctx, certmagic.StorageKeys.SiteCert(s.issuerKey, name))
}

func (s *issued) isDamaged(ctx context.Context, name string) bool {
	chain, chainErr := s.storage.Load(ctx, certmagic.StorageKeys.SiteCert(s.issuerKey, name))
	key, keyErr := s.storage.Load(ctx, certmagic.StorageKeys.SitePrivateKey(s.issuerKey, name))
	notes, notesErr := s.storage.Load(ctx, certmagic.StorageKeys.SiteMeta(s.issuerKey, name))
	if errors.Join(chainErr, keyErr, notesErr) != nil {
		return false // it is missing, or the storage is at fault
	}
	pair, err := tls.X509KeyPair(chain, key)
	return err != nil || pair.Leaf.VerifyHostname(name) != nil || !tlsfile.IsWholePEM(chain) || !json.Valid(notes)
}
