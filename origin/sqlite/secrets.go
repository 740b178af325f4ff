package sqlite

import (
	"context"

	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
	"github.com/turnout-edge/turnout/origin"
)

// openSecrets opens the files that POPs share. They have a database of their own, so that a long
// write of links holds up no order, and a copy of the links has no key.
func (s *Store) openSecrets(ctx context.Context, path string) (err error) {
	if _, _, err := sqlitefile.Ensure(path); err != nil {
		return err
	}
	if s.secrets, err = s.pool(path, 1, "_txlock=immediate&_synchronous=FULL&_pragma=secure_delete(1)"); err != nil {
		return err
	}
	_, err = s.secrets.ExecContext(ctx, `
		CREATE TABLE IF NOT EXISTS turnout_secrets (path TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT;
		CREATE TABLE IF NOT EXISTS turnout_leases (
			name TEXT PRIMARY KEY, holder TEXT NOT NULL, ends_at INTEGER NOT NULL
		) STRICT`)
	return err
}

// atPath selects the file ?1, and those below it. "0" is the character after "/".
const atPath = " FROM turnout_secrets WHERE path = ?1 OR path > ?1 || '/' AND path < ?1 || '0'"

// ReadSecrets implements origin.Secrets.
func (s *Store) ReadSecrets(ctx context.Context, path string, values bool) ([]origin.Secret, error) {
	rows, err := s.secrets.QueryContext(ctx, "SELECT path, iif(?2, value, NULL)"+atPath+" ORDER BY path", path, values)
	if err != nil {
		return nil, err
	}
	return scanAll(rows, func(r row) (secret origin.Secret, err error) {
		err = r.Scan(&secret.Path, &secret.Value)
		return secret, err
	})
}

// WriteSecrets implements origin.Secrets.
func (s *Store) WriteSecrets(ctx context.Context, secrets []origin.Secret, replace bool) error {
	tx, err := s.secrets.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only if the transaction has ended already
	for _, secret := range secrets {
		_, err := tx.ExecContext(
			ctx,
			"INSERT INTO turnout_secrets VALUES (?1, coalesce(?2, x'')) ON CONFLICT DO UPDATE SET value = excluded.value WHERE ?3",
			secret.Path,
			secret.Value,
			replace,
		)
		if err != nil {
			return err
		}
	}
	return tx.Commit()
}

// DeleteSecrets implements origin.Secrets.
func (s *Store) DeleteSecrets(ctx context.Context, path string) error {
	_, err := s.secrets.ExecContext(ctx, "DELETE"+atPath, path)
	return err
}

// Lease implements origin.Secrets.
func (s *Store) Lease(ctx context.Context, lease origin.Lease) (bool, error) {
	if lease.Length <= 0 {
		_, err := s.secrets.ExecContext(
			ctx,
			"DELETE FROM turnout_leases WHERE name = ? AND holder = ?",
			lease.Name,
			lease.Holder,
		)
		return false, err
	}
	result, err := s.secrets.ExecContext(ctx, `
		INSERT INTO turnout_leases VALUES (?1, ?2, ?3)
		ON CONFLICT DO UPDATE SET holder = ?2, ends_at = ?3 WHERE holder = ?2 OR ends_at <= ?4`,
		lease.Name, lease.Holder, ago(-lease.Length), ago(0))
	if err != nil {
		return false, err
	}
	taken, err := result.RowsAffected()
	return taken == 1, err
}
