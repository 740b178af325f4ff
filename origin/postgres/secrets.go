package postgres

import (
	"context"

	"github.com/turnout-edge/turnout/origin"
)

// atPath selects the file $1, and those below it. "0" is the character after "/".
const atPath = " FROM turnout_secrets WHERE path = $1 OR path > $1 || '/' AND path < $1 || '0'"

// ReadSecrets implements origin.Secrets.
func (s *Store) ReadSecrets(ctx context.Context, path string, values bool) ([]origin.Secret, error) {
	return collect[origin.Secret](
		ctx,
		s.pool,
		"SELECT path, CASE WHEN $2 THEN value END"+atPath+" ORDER BY path",
		path,
		values,
	)
}

// WriteSecrets implements origin.Secrets.
func (s *Store) WriteSecrets(ctx context.Context, secrets []origin.Secret, replace bool) error {
	paths := make([]string, len(secrets))
	values := make([][]byte, len(secrets))
	for i, secret := range secrets {
		paths[i], values[i] = secret.Path, secret.Value
	}
	_, err := s.pool.Exec(ctx, `
		INSERT INTO turnout_secrets
		SELECT path, coalesce(value, '') FROM unnest($1::text[], $2::bytea[]) AS g (path, value) ORDER BY path
		ON CONFLICT (path) DO UPDATE SET value = excluded.value WHERE $3`, replanned, paths, values, replace)
	return err
}

// DeleteSecrets implements origin.Secrets.
func (s *Store) DeleteSecrets(ctx context.Context, path string) error {
	_, err := s.pool.Exec(ctx, "DELETE"+atPath, path)
	return err
}

// Lease implements origin.Secrets.
func (s *Store) Lease(ctx context.Context, lease origin.Lease) (bool, error) {
	if lease.Length <= 0 {
		_, err := s.pool.Exec(ctx, "DELETE FROM turnout_leases WHERE name = $1 AND holder = $2", lease.Name, lease.Holder)
		return false, err
	}
	taken, err := s.pool.Exec(ctx, `
		INSERT INTO turnout_leases AS l VALUES ($1, $2, now() + $3::interval)
		ON CONFLICT (name) DO UPDATE SET holder = $2, ends_at = excluded.ends_at WHERE l.holder = $2 OR l.ends_at <= now()`,
		lease.Name, lease.Holder, lease.Length)
	return taken.RowsAffected() == 1, err
}
