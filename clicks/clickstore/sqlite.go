package clickstore

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver

	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
)

//go:embed schema.sql
var schema string

const (
	schemaVersion   = 1
	readConnections = 8
)

// file is a Store in SQLite. Several processes of one machine can share it.
type file struct {
	path            string
	writer, readers *sql.DB
}

func openSQLite(ctx context.Context, given string) (*file, error) {
	path, _, err := sqlitefile.Ensure(given)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, readers: pool(path, readConnections, "_query_only=1")}
	// A POP forgets its clicks once they are answered for, so each commit waits for the disk.
	// A long log saves writing a busy link's page to the file again and again.
	f.writer = pool(path, 1, "_txlock=immediate&_journal_mode=WAL&_synchronous=FULL&_pragma=fullfsync(1)"+
		"&_pragma=secure_delete(1)&_pragma=cache_size(-32768)&_pragma=wal_autocheckpoint(16384)"+
		"&_pragma=journal_size_limit(67108864)")
	version, err := versionOf(ctx, f.writer)
	if err == nil && version == 0 {
		err = f.write(ctx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, schema)
			return err
		})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", given, err), f.readers.Close(), f.writer.Close())
	}
	return f, nil
}

func pool(path string, connections int, settings string) *sql.DB {
	db, _ := sql.Open("sqlite", sqlitefile.DataSource(path, settings)) // it fails only for a driver that is missing
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// versionOf returns 0 for an empty database.
func versionOf(ctx context.Context, db *sql.DB) (version int, err error) {
	var tables int
	err = db.QueryRowContext(ctx, "SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version").
		Scan(&version, &tables)
	switch {
	case version > schemaVersion:
		return 0, errors.New("it belongs to a newer Turnout; upgrade this one")
	case version == 0 && tables > 0:
		return 0, errors.New("it is a database, but no click store; name a file of its own")
	}
	return version, err
}

// FileSource is the stats.Source of a store's file, which it only reads. A server may have it open.
func FileSource(path string) stats.Source {
	return func(ctx context.Context, query *stats.Query) (*stats.Report, error) {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		f := &file{readers: pool(absolute, 1, "_query_only=1")}
		defer f.readers.Close()
		if _, err := versionOf(ctx, f.readers); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return f.Count(ctx, query)
	}
}

func (f *file) write(ctx context.Context, job func(*sql.Tx) error) error {
	tx, err := f.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only if the transaction has ended already
	if err := job(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (f *file) Close() error {
	return errors.Join(f.readers.Close(), sqlitefile.Scrub(context.Background(), f.writer, true), f.writer.Close())
}
