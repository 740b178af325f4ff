package certs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
)

const (
	// overdue is the share of its life at which a handshake starts a certificate's renewal.
	// certmagic's own rounds have normally renewed it by then.
	overdue = 0.3
	// jobTimeout ends an order, or a wait for another process's, that hangs.
	jobTimeout = 15 * time.Minute
	// failurePause is the least time from a failed job to the next one for its name.
	failurePause = time.Minute
	// linksCheck is how often the certificates in memory are compared with the links.
	linksCheck = time.Minute
)

// job gets one name a current certificate. A name has one job at a time.
type job struct {
	// tried is closed once there is a certificate, or the first attempt has failed.
	tried     chan struct{}
	markTried func()
	end       context.CancelFunc
}

// start starts the name's job, unless it is running, and returns its tried.
func (s *issued) start(name string) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return s.life.Done()
	}
	j := s.jobs[name]
	if j == nil {
		ctx, end := context.WithTimeout(s.life, jobTimeout)
		j = &job{tried: make(chan struct{}), end: end}
		s.names[name] = true
		j.markTried = sync.OnceFunc(func() { close(j.tried) })
		s.jobs[name] = j
		s.background.Go(func() { s.run(ctx, name, j) })
	}
	return j.tried
}

func (s *issued) run(ctx context.Context, name string, j *job) {
	defer j.end()
	err := s.provide(ctx, name, j)
	j.markTried()
	if errors.Is(err, errOriginAway) {
		s.sleep(originPause) // the issuer was not asked, so there is nothing to back off from
	} else if err != nil {
		if !errors.Is(ctx.Err(), context.Canceled) && !errors.Is(err, errBackingOff) { // those are in the log already
			s.noteFailure(s.life, name, err, time.Time{})
		}
		s.sleep(failurePause)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.jobs, name)
}

// provide loads the name's certificate from the folder, and orders or renews it if need be.
func (s *issued) provide(ctx context.Context, name string, j *job) error {
	if err := s.removeIfDamaged(ctx, name); err != nil {
		return err
	}
	held, err := s.load(ctx, name)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case missing:
	case err != nil:
		return cmp.Or(s.checkBackoff(ctx, name), err)
	case !held.NeedsRenewal(s.magic):
		s.clearBackoff(ctx, name)
		return nil
	case !held.Expired():
		j.markTried()
	}
	if err := s.checkBackoff(ctx, name); err != nil {
		return err
	}
	if fleet, ok := s.options.Storage.(*Fleet); ok && fleet.shared.Load() && fleet.hasJustFailed() {
		return errOriginAway
	}
	if missing {
		err = s.ordererOf(name).ObtainCertAsync(ctx, name) // "Async" means that it asks nothing at the terminal
	} else {
		err = s.ordererOf(name).RenewCertAsync(ctx, name, false)
	}
	if err != nil {
		return err
	}
	_, err = s.load(ctx, name)
	return err
}

// load puts the folder's certificate in memory, in place of any other for the name.
func (s *issued) load(ctx context.Context, name string) (certmagic.Certificate, error) {
	loaded, err := s.magic.CacheManagedCertificate(ctx, name)
	if err != nil {
		return loaded, err
	}
	for _, other := range s.cache.AllMatchingCertificates(name) {
		if other.Hash() != loaded.Hash() {
			s.cache.Remove([]string{other.Hash()})
		}
	}
	return loaded, nil
}

// endJob stops the name's job, and with that the wait of its handshakes.
func (s *issued) endJob(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j := s.jobs[name]; j != nil {
		j.end()
	}
}

func (s *issued) knownNames() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.names))
}

// followLinks keeps in memory the stored certificates of the names that have links, and no others.
// So a domain without visitors is renewed too, and one without links is left to expire.
// It also repeats failed orders when they are due.
func (s *issued) followLinks() {
	for s.life.Err() == nil {
		for _, name := range s.knownNames() {
			if !s.mayHold(name) {
				s.forget(name)
			}
		}
		for _, name := range s.storedNames(certmagic.StorageKeys.CertsPrefix(s.issuerKey)) {
			if _, found := s.newest(name); !found {
				<-s.start(name)
			}
		}
		for _, name := range s.storedNames(s.backoffFolder()) {
			s.start(name)
		}
		s.sleep(linksCheck)
	}
}

// storedNames returns those of a folder's names that may have a certificate.
func (s *issued) storedNames(folder string) (names []string) {
	keys, _ := s.storage.List(s.life, folder, false) // the folder is missing until it is needed
	for _, key := range keys {
		if name := path.Base(key); s.mayHold(name) {
			names = append(names, name)
		}
	}
	return names
}

func (s *issued) forget(name string) {
	s.cache.RemoveManaged([]certmagic.SubjectIssuer{{Subject: name}})
	s.showBackoff(name, backoff{})
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.orderers, name)
	delete(s.names, name)
}

func (s *issued) sleep(duration time.Duration) {
	select {
	case <-s.life.Done():
	case <-time.After(duration):
	}
}
