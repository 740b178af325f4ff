// Package sqlite stores an origin's links in a file. Several processes of one machine can share it.
//
// Beside the file PATH are SQLite's own PATH-wal and PATH-shm, the list of serve
// processes in PATH-pops, the secrets of POPs in PATH-keys, and PATH-lock.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"

	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
	"github.com/turnout-edge/turnout/origin/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	// readConnections is more than the backups and plans that run at once, which hold one each.
	readConnections = 16
	lockRetry       = 20 * time.Millisecond
	// slowOpen is how long a start may take before the log says why.
	slowOpen = 2 * time.Second
)

// Store is a store.Store in SQLite.
type Store struct {
	*store.Feed
	// writer has one connection, so writes queue for it. Readers never wait for it.
	writer, readers *sql.DB
	// processes is a database of its own, so that a poll need not wait for a long write.
	processes *sql.DB
	secrets   *sql.DB
	lookup    *sql.Stmt
	files     openFiles
	opened    []io.Closer
	log       *slog.Logger
	// ready is set from the end of Open until Close.
	ready atomic.Bool
}

var _ store.Store = (*Store)(nil)

// Open opens or creates the database that sqlite:PATH names, and brings its tables up to date.
func Open(ctx context.Context, url string, log *slog.Logger) (*Store, error) {
	path, err := sqlitefile.PathOf(url)
	if err != nil {
		return nil, err
	}
	s := &Store{log: log}
	s.Feed = store.NewFeed(feedTables{s}, log)
	telling := time.AfterFunc(slowOpen, func() {
		log.Warn("waiting for the database: another process has it locked, or its tables are being migrated", "path", path)
	})
	defer telling.Stop()
	if err := s.open(ctx, path); err != nil {
		s.Close()
		if isDiskFailure(err) {
			err = fmt.Errorf("%w; a start needs a little room (%w)", store.ErrDisk, err)
		}
		return nil, fmt.Errorf("the database %s: %w", path, err)
	}
	s.ready.Store(true)
	return s, nil
}

func (s *Store) open(ctx context.Context, given string) error {
	path, created, err := sqlitefile.Ensure(given)
	if err != nil {
		return err
	}
	if created {
		s.log.Info("created an empty database", "path", path)
	}
	// Every process that has the database open holds this lock, shared.
	lock := flock.New(path + "-lock")
	s.opened = append(s.opened, lock)
	alone, err := lock.TryLock()
	if err != nil {
		return err
	}
	if alone {
		if err := s.openFirst(ctx, path); err != nil {
			return err
		}
		if err := lock.Unlock(); err != nil {
			return err
		}
	}
	if _, err := lock.TryRLockContext(ctx, lockRetry); err != nil || alone {
		return err
	}
	return s.connect(ctx, path)
}

// openFirst opens a database that no other process has open. Its file may have been replaced
// by a copy meanwhile, and nothing in it would tell. So a new epoch begins.
func (s *Store) openFirst(ctx context.Context, path string) error {
	if err := s.connect(ctx, path); err != nil {
		return err
	}
	_, err := s.writer.ExecContext(ctx, renewEpoch)
	return err
}

func (s *Store) connect(ctx context.Context, path string) (err error) {
	// FULL has each commit wait for the disk; on macOS that also takes fullfsync.
	s.writer, err = s.pool(path, 1, "_txlock=immediate&_journal_mode=WAL&_synchronous=FULL&_pragma=fullfsync(1)"+
		"&_pragma=secure_delete(1)&_pragma=cache_size(-16384)&_pragma=wal_autocheckpoint(4000)&_pragma=journal_size_limit(16777216)")
	if err != nil {
		return err
	}
	if err := migrate(ctx, s.writer); err != nil {
		return err
	}
	if s.files, err = noteFiles(path, path+"-wal"); err != nil {
		return err
	}
	if s.readers, err = s.pool(path, readConnections, "_query_only=1"); err != nil {
		return err
	}
	if err := s.openReaders(ctx); err != nil {
		return err
	}
	if s.lookup, err = s.readers.PrepareContext(ctx, lookupQuery); err != nil {
		return err
	}
	s.opened = append(s.opened, s.lookup)
	if err := s.openProcesses(ctx, path+"-pops"); err != nil {
		return fmt.Errorf("%s-pops, which may be deleted while no server runs: %w", path, err)
	}
	if err := s.openSecrets(ctx, path+"-keys"); err != nil {
		return fmt.Errorf("%s-keys: %w", path, err)
	}
	return nil
}

func (s *Store) pool(path string, connections int, settings string) (*sql.DB, error) {
	connector, err := driver.NewConnector(sqlitefile.DataSource(path, settings))
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(checkedConnector{connector, s.Intact})
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	s.opened = append(s.opened, db)
	return db, nil
}

// openReaders opens every connection now. None can be opened once the file is deleted, when a backup matters most.
func (s *Store) openReaders(ctx context.Context) error {
	for range readConnections {
		connection, err := s.readers.Conn(ctx)
		if err != nil {
			return err
		}
		defer connection.Close() // each is held, so that the next is a new one
		if _, err := scanHead(connection.QueryRowContext(ctx, headQuery)); err != nil {
			return err
		}
	}
	return nil
}

// Intact implements store.Store.
func (s *Store) Intact() error { return s.files.intact() }

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithTableName("turnout_migrations"),
		goose.WithGoMigrations(goose.NewGoMigration(4, &goose.GoFunc{RunTx: indexStoredLinks}, nil)))
	if err != nil {
		return err
	}
	if err := db.PingContext(ctx); err != nil { // its error is plainer than that of a migration
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the files. The last process to do so moves everything into the main file.
func (s *Store) Close() {
	var err error
	if s.ready.Swap(false) && s.Intact() == nil {
		err = s.scrub(context.Background(), true)
	}
	for _, opened := range slices.Backward(s.opened) {
		err = errors.Join(err, opened.Close())
	}
	if err != nil {
		s.log.Warn("the database did not close cleanly", "error", err)
	}
}
