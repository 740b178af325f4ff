package postgres

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrationLock is the advisory lock under which one origin migrates at a time.
const migrationLock = 0x7475726e6f757432 // "turnout2"

// migrate brings the tables up to date, while a transaction on lock keeps other origins out.
// A session's lock would outlive this origin behind a pooler, which keeps the session open.
func migrate(ctx context.Context, pool *pgxpool.Pool, lock *pgx.Conn, log *slog.Logger) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), files,
		goose.WithTableName("turnout_migrations"),
		goose.WithGoMigrations(goose.NewGoMigration(7, &goose.GoFunc{RunTx: describeStoredLinks}, nil)))
	if err != nil {
		return err
	}
	err = pgx.BeginFunc(ctx, lock, func(tx pgx.Tx) error {
		if err := takeMigrationLock(ctx, tx, log); err != nil {
			return err
		}
		_, err := provider.Up(ctx)
		return err
	})
	return errors.Join(err, provider.Close())
}

func takeMigrationLock(ctx context.Context, tx pgx.Tx, log *slog.Logger) error {
	// This transaction idles while another connection migrates. The timeout
	// frees the lock if this origin's host vanishes meanwhile.
	if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = '10min'"); err != nil {
		return err
	}
	var taken bool
	err := tx.QueryRow(ctx, "SELECT pg_try_advisory_xact_lock($1)", pgx.QueryExecModeExec, migrationLock).Scan(&taken)
	if err != nil || taken {
		return err
	}
	log.Info("waiting for another origin to finish migrating the database")
	_, err = tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", pgx.QueryExecModeExec, migrationLock)
	return err
}
