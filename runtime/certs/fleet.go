package certs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/caddyserver/certmagic"

	"github.com/turnout-edge/turnout/origin"
)

const (
	// originTimeout bounds a call to the origin. After a failure, reads leave it alone for originPause.
	originTimeout = 3 * time.Second
	originPause   = 2 * time.Second
	// originCalls bounds what visitors can set off, by posing as an issuer's challenge.
	originCalls = 8
)

var errOriginAway = errors.New("the origin, which keeps the fleet's certificates, cannot be reached")

// Fleet is a storage whose files are the origin's, so that every POP has the same. The POP's folder
// holds a copy: each read first brings that up to date if it can, and is then answered from it.
//
// If the origin refuses the POP's token, the folder is the POP's own storage, as it is without a fleet.
type Fleet struct {
	folder *certmagic.FileStorage
	origin origin.Secrets
	log    *slog.Logger
	slots  chan struct{}
	// shared is set unless the origin, when last heard, refused this POP its secrets.
	shared     atomic.Bool
	failedAt   atomic.Int64
	unwritable sync.Once

	// copying is held while the folder is changed. copiedFailures has the records of failed orders that are in it.
	copying        sync.Mutex
	copiedFailures map[string]bool

	// unsaved has the origin.Secret of each new key and chain, by its path, until the notes of its certificate come.
	unsaved sync.Map
	// unlocks has a func() error for each lock that is held.
	unlocks sync.Map
}

var _ certmagic.Storage = (*Fleet)(nil)

// InFleet returns the storage of a POP.
func InFleet(folder string, secrets origin.Secrets, log *slog.Logger) *Fleet {
	f := &Fleet{
		folder: &certmagic.FileStorage{Path: folder}, origin: secrets, log: log,
		slots: make(chan struct{}, originCalls), copiedFailures: map[string]bool{},
	}
	f.shared.Store(true)
	return f
}

// call calls the origin. It reports whether the files are the fleet's, and fails only if they are.
func (f *Fleet) call(ctx context.Context, call func(context.Context) error) (shared bool, err error) {
	limited, cancel := context.WithTimeout(ctx, originTimeout)
	defer cancel()
	select {
	case f.slots <- struct{}{}:
		err = call(limited)
		<-f.slots
	case <-limited.Done():
		err = limited.Err()
	}
	if err == nil || errors.Is(err, origin.ErrRefused) {
		if f.shared.Swap(err == nil) && err != nil {
			f.log.Warn("certificates and session tickets are not shared with the fleet", "error", err)
		}
		return err == nil, nil
	}
	if ctx.Err() == nil {
		f.failedAt.Store(time.Now().UnixNano())
	}
	if !f.shared.Load() {
		return false, nil
	}
	return true, fmt.Errorf("%w: %w", errOriginAway, err)
}

func (f *Fleet) hasJustFailed() bool {
	return time.Since(time.Unix(0, f.failedAt.Load())) < originPause
}

// read returns the origin's files at a path, and whether it has answered.
func (f *Fleet) read(ctx context.Context, at string, values bool) (secrets []origin.Secret, answered bool) {
	if f.hasJustFailed() {
		return nil, false
	}
	shared, err := f.call(ctx, func(ctx context.Context) (err error) {
		secrets, err = f.origin.ReadSecrets(ctx, at, values)
		return err
	})
	unsafe := func(secret origin.Secret) bool { return !origin.ValidSecretPath(secret.Path) }
	return slices.DeleteFunc(secrets, unsafe), shared && err == nil
}

// lastingFolder returns the folder of the certificate or account that a key is part of, or "".
// Its files belong together, and outlive an origin that lacks them.
func lastingFolder(key string) string {
	parts := strings.Split(key, "/")
	switch {
	case len(parts) >= 3 && parts[0] == "certificates": // certificates/ISSUER/NAME/FILE
		return path.Join(parts[:3]...)
	case len(parts) >= 4 && parts[0] == "acme" && parts[2] == "users": // acme/ISSUER/users/ADDRESS/FILE
		return path.Join(parts[:4]...)
	}
	return ""
}

// update brings the folder's copy of a key up to date, if the origin answers.
func (f *Fleet) update(ctx context.Context, key string) error {
	if f.wasFailureDeleted(ctx, key) {
		return f.Delete(ctx, key)
	}
	lasting := lastingFolder(key)
	secrets, answered := f.read(ctx, cmp.Or(lasting, key), true)
	if !answered {
		return nil
	}
	if len(secrets) == 0 && lasting != "" {
		return f.offer(ctx, lasting)
	}
	if !slices.ContainsFunc(secrets, func(s origin.Secret) bool { return s.Path == key }) && key != lasting {
		return errors.Join(f.keep(ctx, secrets...), f.forget(ctx, key))
	}
	return f.keep(ctx, secrets...)
}

// wasFailureDeleted reports whether an operator has deleted the record of a failed order, to try sooner.
func (f *Fleet) wasFailureDeleted(ctx context.Context, key string) bool {
	f.copying.Lock()
	defer f.copying.Unlock()
	return f.copiedFailures[key] && !f.folder.Exists(ctx, key)
}

// offer gives the fleet a certificate or account that this POP has and the origin lacks. Of several POPs, the first wins.
func (f *Fleet) offer(ctx context.Context, folder string) error {
	own := f.copies(ctx, folder)
	if len(own) == 0 {
		return nil
	}
	_, err := f.call(ctx, func(ctx context.Context) error { return f.origin.WriteSecrets(ctx, own, false) })
	if err != nil {
		return nil //nolint:nilerr // the copy still serves, and is offered again at its next use
	}
	winner, _ := f.read(ctx, folder, true)
	return f.keep(ctx, winner...)
}

// copies returns the files in one of the folder's folders.
func (f *Fleet) copies(ctx context.Context, folder string) (secrets []origin.Secret) {
	f.copying.Lock()
	defer f.copying.Unlock()
	keys, _ := f.folder.List(ctx, folder, false) // it is missing until it is needed
	for _, key := range keys {
		if value, err := f.folder.Load(ctx, key); err == nil {
			secrets = append(secrets, origin.Secret{Path: key, Value: value})
		}
	}
	return secrets
}

func (f *Fleet) keep(ctx context.Context, secrets ...origin.Secret) error {
	f.copying.Lock()
	defer f.copying.Unlock()
	for _, secret := range secrets {
		if held, err := f.folder.Load(ctx, secret.Path); err != nil || !bytes.Equal(held, secret.Value) {
			if err := f.folder.Store(ctx, secret.Path, secret.Value); err != nil {
				return err
			}
		}
		if strings.HasPrefix(secret.Path, failuresFolder+"/") {
			f.copiedFailures[secret.Path] = true
		}
	}
	return nil
}

func (f *Fleet) forget(ctx context.Context, key string) error {
	f.copying.Lock()
	defer f.copying.Unlock()
	delete(f.copiedFailures, key)
	return f.folder.Delete(ctx, key)
}

// Load implements certmagic.Storage.
func (f *Fleet) Load(ctx context.Context, key string) ([]byte, error) {
	if err := f.update(ctx, key); err != nil {
		return nil, err
	}
	return f.folder.Load(ctx, key)
}

// Exists implements certmagic.Storage.
func (f *Fleet) Exists(ctx context.Context, key string) bool {
	_, err := f.Stat(ctx, key)
	return !errors.Is(err, fs.ErrNotExist)
}

// Stat implements certmagic.Storage.
func (f *Fleet) Stat(ctx context.Context, key string) (certmagic.KeyInfo, error) {
	if err := f.update(ctx, key); err != nil {
		return certmagic.KeyInfo{}, err
	}
	return f.folder.Stat(ctx, key)
}

// List implements certmagic.Storage. It lists what the origin or the folder has.
func (f *Fleet) List(ctx context.Context, folder string, recursive bool) ([]string, error) {
	keys, err := f.folder.List(ctx, folder, recursive)
	secrets, _ := f.read(ctx, folder, false)
	if len(secrets) == 0 {
		return keys, err
	}
	for _, secret := range secrets {
		below := strings.TrimPrefix(secret.Path, folder+"/")
		if !recursive {
			below, _, _ = strings.Cut(below, "/")
		}
		keys = append(keys, path.Join(folder, below))
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}

// Store implements certmagic.Storage.
//
// certmagic saves a certificate as a key, a chain and then its notes. They go to the origin together,
// or a POP that died in between would leave the fleet a new key beside the old chain.
func (f *Fleet) Store(ctx context.Context, key string, value []byte) error {
	secrets := []origin.Secret{{Path: key, Value: value}}
	if !strings.HasPrefix(key, "certificates/") {
		return f.write(ctx, secrets)
	}
	name, isNotes := strings.CutSuffix(key, ".json")
	if !isNotes {
		f.unsaved.Store(key, secrets[0])
		return nil
	}
	for _, ending := range []string{".key", ".crt"} {
		if secret, found := f.unsaved.LoadAndDelete(name + ending); found {
			secrets = append(secrets, secret.(origin.Secret))
		}
	}
	// Issuers limit their orders, so a certificate that has been issued waits for the origin.
	for {
		if err := f.write(ctx, secrets); !errors.Is(err, errOriginAway) || len(secrets) == 1 {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(originPause):
		}
	}
}

func (f *Fleet) write(ctx context.Context, secrets []origin.Secret) error {
	if _, err := f.call(
		ctx,
		func(ctx context.Context) error { return f.origin.WriteSecrets(ctx, secrets, true) },
	); err != nil {
		return err
	}
	return f.keep(ctx, secrets...)
}

// Delete implements certmagic.Storage.
func (f *Fleet) Delete(ctx context.Context, key string) error {
	if _, err := f.call(ctx, func(ctx context.Context) error { return f.origin.DeleteSecrets(ctx, key) }); err != nil {
		return err
	}
	return f.forget(ctx, key)
}
