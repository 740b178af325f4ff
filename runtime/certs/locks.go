package certs

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/turnout-edge/turnout/origin"
)

const (
	// leaseLength is how long a POP that has died keeps a lock.
	leaseLength  = 10 * time.Second
	leaseRenewal = 2 * time.Second
	lockRetry    = 500 * time.Millisecond
)

// Lock implements certmagic.Storage. It takes a lease at the origin, and extends that until Unlock.
func (f *Fleet) Lock(ctx context.Context, name string) error {
	lease := origin.Lease{Name: name, Holder: rand.Text(), Length: leaseLength}
	for {
		taken, shared, err := f.lease(ctx, lease)
		switch {
		case err != nil:
			return err
		case !shared:
			return f.lockFolder(ctx, name)
		case taken:
			f.unlocks.Store(name, f.hold(lease))
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lockRetry):
		}
	}
}

// Unlock implements certmagic.Storage.
func (f *Fleet) Unlock(_ context.Context, name string) error {
	unlock, held := f.unlocks.LoadAndDelete(name)
	if !held {
		return fmt.Errorf("the lock %s is not held", name)
	}
	return unlock.(func() error)()
}

func (f *Fleet) lockFolder(ctx context.Context, name string) error {
	if err := f.folder.Lock(ctx, name); err != nil {
		return err
	}
	f.unlocks.Store(name, func() error { return f.folder.Unlock(context.Background(), name) })
	return nil
}

func (f *Fleet) lease(ctx context.Context, lease origin.Lease) (taken, shared bool, err error) {
	shared, err = f.call(ctx, func(ctx context.Context) (err error) {
		taken, err = f.origin.Lease(ctx, lease)
		return err
	})
	return taken, shared, err
}

// hold extends a lease until the function that it returns gives it up.
func (f *Fleet) hold(lease origin.Lease) (unlock func() error) {
	stop := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(leaseRenewal):
				_, _, _ = f.lease(context.Background(), lease) // at worst, another POP orders the name too
			}
		}
	})
	return func() error {
		close(stop)
		renewing.Wait()
		_, _, err := f.lease(context.Background(), origin.Lease{Name: lease.Name, Holder: lease.Holder})
		return err
	}
}
