package service

import (
	"context"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/tokens"
)

// longestLease keeps a POP from holding a lock long after its death.
const longestLease = time.Minute

// POPSecrets is the fleet's secrets, as one caller may use them. It implements origin.Secrets.
type POPSecrets struct {
	store  origin.Secrets
	caller Caller
}

// Secrets returns the files that POPs share.
func (s *Service) Secrets(caller Caller) POPSecrets { return POPSecrets{s.Store, caller} }

// check also refuses a path that would lead out of the folder in which other POPs keep their copies.
func (p POPSecrets) check(paths ...string) error {
	if err := p.caller.Require(tokens.POP); err != nil {
		return err
	}
	for _, path := range paths {
		if !origin.ValidSecretPath(path) {
			return api.Refusal(api.BadRequest, "%q cannot name a secret", path)
		}
	}
	return nil
}

// ReadSecrets implements origin.Secrets.
func (p POPSecrets) ReadSecrets(ctx context.Context, path string, values bool) ([]origin.Secret, error) {
	if err := p.check(path); err != nil {
		return nil, err
	}
	return p.store.ReadSecrets(ctx, path, values)
}

// WriteSecrets implements origin.Secrets.
func (p POPSecrets) WriteSecrets(ctx context.Context, secrets []origin.Secret, replace bool) error {
	paths := make([]string, len(secrets))
	for i, secret := range secrets {
		paths[i] = secret.Path
	}
	if err := p.check(paths...); err != nil {
		return err
	}
	return p.store.WriteSecrets(ctx, secrets, replace)
}

// DeleteSecrets implements origin.Secrets.
func (p POPSecrets) DeleteSecrets(ctx context.Context, path string) error {
	if err := p.check(path); err != nil {
		return err
	}
	return p.store.DeleteSecrets(ctx, path)
}

// Lease implements origin.Secrets.
func (p POPSecrets) Lease(ctx context.Context, lease origin.Lease) (bool, error) {
	if err := p.check(); err != nil {
		return false, err
	}
	lease.Length = min(lease.Length, longestLease)
	return p.store.Lease(ctx, lease)
}
