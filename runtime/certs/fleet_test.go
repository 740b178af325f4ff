package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/caddyserver/certmagic"

	"github.com/turnout-edge/turnout/origin"
)

// fakeOrigin keeps secrets in memory. While it has a fault, every call fails with that.
type fakeOrigin struct {
	mu     sync.Mutex
	files  map[string][]byte
	leases map[string]lease
	fault  error
}

type lease struct {
	holder string
	ends   time.Time
}

func newFakeOrigin() *fakeOrigin {
	return &fakeOrigin{files: map[string][]byte{}, leases: map[string]lease{}}
}

func (o *fakeOrigin) do(job func()) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.fault == nil {
		job()
	}
	return o.fault
}

func (o *fakeOrigin) fail(fault error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.fault = fault
}

func isAt(file, at string) bool { return file == at || strings.HasPrefix(file, at+"/") }

func (o *fakeOrigin) ReadSecrets(_ context.Context, at string, _ bool) (secrets []origin.Secret, err error) {
	err = o.do(func() {
		for file, value := range o.files {
			if isAt(file, at) {
				secrets = append(secrets, origin.Secret{Path: file, Value: value})
			}
		}
	})
	return secrets, err
}

func (o *fakeOrigin) WriteSecrets(_ context.Context, secrets []origin.Secret, replace bool) error {
	return o.do(func() {
		for _, secret := range secrets {
			if replace || o.files[secret.Path] == nil {
				o.files[secret.Path] = secret.Value
			}
		}
	})
}

func (o *fakeOrigin) DeleteSecrets(_ context.Context, at string) error {
	return o.do(func() { maps.DeleteFunc(o.files, func(file string, _ []byte) bool { return isAt(file, at) }) })
}

func (o *fakeOrigin) Lease(_ context.Context, wanted origin.Lease) (taken bool, err error) {
	err = o.do(func() {
		held := o.leases[wanted.Name]
		if taken = held.holder == wanted.Holder || !time.Now().Before(held.ends); taken {
			o.leases[wanted.Name] = lease{wanted.Holder, time.Now().Add(wanted.Length)}
		}
	})
	return taken, err
}

func (o *fakeOrigin) pop(folder string) *Fleet {
	return InFleet(folder, o, slog.New(slog.DiscardHandler))
}

func wantFile(t *testing.T, storage *Fleet, key, want string) {
	t.Helper()
	if got, err := storage.Load(t.Context(), key); string(got) != want || want == "" && !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s is %q (%v), want %q", key, got, err, want)
	}
}

func store(t *testing.T, storage certmagic.Storage, value string, keys ...string) {
	t.Helper()
	for _, key := range keys {
		if err := storage.Store(t.Context(), key, []byte(value)); err != nil {
			t.Fatal(err)
		}
	}
}

const chain, privateKey = "certificates/ca/go.test/go.test.crt", "certificates/ca/go.test/go.test.key"
const notes = "certificates/ca/go.test/go.test.json"

func TestARenewalReachesTheFleetWholeOrNotAtAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newFakeOrigin()
		renewing, other := o.pop(t.TempDir()), o.pop(t.TempDir())
		store(t, renewing, "old", privateKey, chain, notes)
		store(t, renewing, "new", privateKey, chain)
		wantFile(t, other, privateKey, "old")
		o.fail(errors.New("away"))
		time.AfterFunc(time.Minute, func() { o.fail(nil) })
		store(t, renewing, "new", notes)
		wantFile(t, other, privateKey, "new")
		wantFile(t, other, chain, "new")
	})
}

func TestTheFirstCertificateThatAPOPBringsBecomesTheFleets(t *testing.T) {
	o := newFakeOrigin()
	first, second, empty := o.pop(t.TempDir()), o.pop(t.TempDir()), o.pop(t.TempDir())
	store(t, first.folder, "first", chain, privateKey)
	store(t, second.folder, "second", chain, privateKey)
	for _, pop := range []*Fleet{first, second, empty} {
		wantFile(t, pop, chain, "first")
	}
	o.fail(errors.New("away"))
	wantFile(t, second, privateKey, "first")
	wantFile(t, empty, privateKey, "first")
	if err := empty.Lock(t.Context(), "order"); !errors.Is(err, errOriginAway) {
		t.Errorf("without the origin, a lock gives %v", err)
	}
}

func TestARefusedPOPKeepsItsFilesToItself(t *testing.T) {
	o := newFakeOrigin()
	o.fail(origin.ErrRefused)
	pop := o.pop(t.TempDir())
	store(t, pop, "own", privateKey, chain, notes)
	o.fail(errors.New("away"))
	store(t, pop, "own", notes)
	wantFile(t, pop, chain, "own")
	if err := errors.Join(
		pop.Lock(t.Context(), "order"),
		pop.Unlock(t.Context(), "order"),
	); err != nil ||
		len(o.files) > 0 {
		t.Errorf("got %v, and the origin has %v", err, o.files)
	}
}

func TestDeletingAFailureAtOnePOPDeletesItForAll(t *testing.T) {
	o := newFakeOrigin()
	failed, other := o.pop(t.TempDir()), o.pop(t.TempDir())
	const record = failuresFolder + "/ca/go.test"
	store(t, failed, "wait", record)
	wantFile(t, other, record, "wait")
	if err := os.Remove(other.folder.Filename(record)); err != nil {
		t.Fatal(err)
	}
	wantFile(t, other, record, "")
	wantFile(t, failed, record, "")
}

func TestALockLastsAsLongAsItsHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newFakeOrigin()
		holder, waiter := o.pop(t.TempDir()), o.pop(t.TempDir())
		if err := holder.Lock(t.Context(), "order"); err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(time.Minute, func() { _ = holder.Unlock(t.Context(), "order") })
		began := time.Now()
		err := errors.Join(waiter.Lock(t.Context(), "order"), waiter.Unlock(t.Context(), "order"))
		if waited := time.Since(began); err != nil || waited < time.Minute || waited > time.Minute+lockRetry {
			t.Errorf("got %v after %v", err, waited)
		}
	})
}

func TestTicketKeysAreSharedAndRotate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := newFakeOrigin()
		folder := t.TempDir()
		start := func(folder string) *Tickets {
			tickets := NewTickets(o.pop(folder))
			t.Cleanup(tickets.Close)
			return tickets
		}
		first, second := start(folder), start(t.TempDir())
		seal := func(at *Tickets) []byte {
			// The smallest session of TLS 1.2: its version, role, cipher, age and secret, and nothing else.
			session, err := tls.ParseSessionState(
				slices.Concat([]byte{3, 3, 1}, make([]byte, 10), []byte{1, 1}, make([]byte, 13)),
			)
			if err != nil {
				t.Fatal(err)
			}
			ticket, _ := at.keys.Load().EncryptTicket(tls.ConnectionState{}, session)
			return ticket
		}
		opens := func(at *Tickets, ticket []byte) bool {
			session, _ := at.keys.Load().DecryptTicket(ticket, tls.ConnectionState{})
			return session != nil
		}
		old := seal(first)
		time.Sleep(6*24*time.Hour + time.Hour)
		recent := seal(second)
		if !opens(second, old) || !opens(first, recent) {
			t.Error("a POP cannot open another's ticket")
		}
		time.Sleep(2 * 24 * time.Hour)
		o.fail(errors.New("away"))
		restarted := start(folder)
		if opens(restarted, old) || !opens(restarted, recent) {
			t.Errorf("after 8 days a ticket opens: %v; after 2: %v", opens(restarted, old), opens(restarted, recent))
		}
		if copies, _ := os.ReadDir(
			filepath.Join(folder, ticketFolder),
		); len(copies) != ticketDays+2 ||
			len(o.files) != len(copies) {
			t.Errorf("the POP keeps %d keys, and the origin %d", len(copies), len(o.files))
		}
	})
}
