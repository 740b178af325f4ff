package certs

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnout-edge/turnout/origin"
)

const (
	// ticketFolder has a key for each day, in UTC, under its date.
	ticketFolder = "tickets"
	// ticketDays is how long a key still opens the tickets of its day. TLS allows a ticket seven days.
	ticketDays   = 7
	ticketsCheck = 10 * time.Minute
	// A POP that lacks the day's key asks again sooner: if the origin was away, or if it refused the token.
	ticketsRetry   = 2 * time.Second
	ticketsRefused = time.Minute
)

type ticketKey = [32]byte

// Tickets seals the session tickets with which a returning visitor saves a round trip.
// Its keys change every day. A lone server keeps them in memory, and the POPs of a fleet have the same.
type Tickets struct {
	// keys does the sealing. Without keys of the fleet's, crypto/tls makes and rotates its own.
	keys      atomic.Pointer[tls.Config]
	own       tls.Config
	stop      context.CancelFunc
	following sync.WaitGroup
}

// NewTickets returns the tickets of a fleet or, for nil, of one process. Close them after use.
func NewTickets(fleet *Fleet) *Tickets {
	ctx, stop := context.WithCancel(context.Background())
	t := &Tickets{stop: stop}
	t.keys.Store(&t.own)
	if fleet == nil {
		return t
	}
	wait := t.update(ctx, fleet)
	t.following.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
				wait = t.update(ctx, fleet)
			}
		}
	})
	return t
}

// Seal has a port's settings use these tickets, and returns them.
func (t *Tickets) Seal(config *tls.Config) *tls.Config {
	config.WrapSession = func(connection tls.ConnectionState, session *tls.SessionState) ([]byte, error) {
		return t.keys.Load().EncryptTicket(connection, session)
	}
	config.UnwrapSession = func(ticket []byte, connection tls.ConnectionState) (*tls.SessionState, error) {
		return t.keys.Load().DecryptTicket(ticket, connection)
	}
	return config
}

// Close ends the work in the background.
func (t *Tickets) Close() {
	t.stop()
	t.following.Wait()
}

// update takes up the fleet's keys, and returns when to look again.
func (t *Tickets) update(ctx context.Context, fleet *Fleet) time.Duration {
	now := time.Now()
	held := fleet.ticketKeys(ctx, now)
	if _, found := held[ticketPath(now, 0)]; !found || !fleet.shared.Load() {
		t.keys.Store(&t.own)
		if fleet.hasJustFailed() {
			return ticketsRetry
		}
		return ticketsRefused
	}
	// The first key seals. Tomorrow's is for the tickets of a POP that has reached that day first.
	var keys []ticketKey
	for _, day := range [...]int{0, 1, -1, -2, -3, -4, -5, -6, -ticketDays} {
		if key, found := held[ticketPath(now, day)]; found {
			keys = append(keys, key)
		}
	}
	config := new(tls.Config)
	config.SetSessionTicketKeys(keys)
	t.keys.Store(config)
	return ticketsCheck
}

func ticketPath(now time.Time, daysLater int) string {
	return path.Join(ticketFolder, now.UTC().AddDate(0, 0, daysLater).Format(time.DateOnly))
}

// ticketKeys returns the keys by their paths. It makes those of today and tomorrow, unless
// another POP has, and deletes the expired ones, so that a stolen disk opens no old session.
func (f *Fleet) ticketKeys(ctx context.Context, now time.Time) map[string]ticketKey {
	offered := []origin.Secret{{Path: ticketPath(now, 0)}, {Path: ticketPath(now, 1)}}
	for i := range offered {
		offered[i].Value, _ = f.folder.Load(ctx, offered[i].Path) // an origin that has lost its keys gets them back
		if len(offered[i].Value) != len(ticketKey{}) {
			offered[i].Value = make([]byte, len(ticketKey{}))
			_, _ = rand.Read(offered[i].Value) // never fails
		}
	}
	var current []origin.Secret
	_, _ = f.call(ctx, func(ctx context.Context) (err error) { // without the origin, the copies serve
		if err = f.origin.WriteSecrets(ctx, offered, false); err == nil {
			current, err = f.origin.ReadSecrets(ctx, ticketFolder, true)
		}
		return err
	})
	current = slices.DeleteFunc(current, func(secret origin.Secret) bool { return path.Dir(secret.Path) != ticketFolder })
	if err := f.keep(ctx, current...); err != nil {
		f.unwritable.Do(func() { f.log.Warn("the keys of session tickets cannot be kept in --certs", "error", err) })
	}
	keys := map[string]ticketKey{}
	for _, secret := range append(f.copies(ctx, ticketFolder), current...) {
		if secret.Path < ticketPath(now, -ticketDays) {
			_ = errors.Join(f.forget(ctx, secret.Path), f.Delete(ctx, secret.Path)) // the next round tries again
		} else if len(secret.Value) == len(ticketKey{}) {
			keys[secret.Path] = ticketKey(secret.Value)
		}
	}
	return keys
}
