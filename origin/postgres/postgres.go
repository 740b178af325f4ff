// Package postgres stores an origin's links. Several origins can share one database.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

// ErrBadURL says that the database's URL cannot be read. It does not quote the
// URL, which may hold a password.
var ErrBadURL = errors.New("not a PostgreSQL URL; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
	"percent-encode special characters, and check that the files it names exist")

// Store is a store.Store in PostgreSQL.
type Store struct {
	*store.Feed
	pool *pgxpool.Pool
}

var _ store.Store = (*Store)(nil)

// Open connects, and brings the tables up to date.
func Open(ctx context.Context, url string, log *slog.Logger) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, ErrBadURL
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = 16
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	// Of several hosts, take the one that is not a standby.
	config.ConnConfig.ValidateConnect = requirePrimary
	// Replanned statements need this cache, even if the URL turns it off.
	config.ConnConfig.DescriptionCacheCapacity = max(config.ConnConfig.DescriptionCacheCapacity, 64)
	pool, err := connect(ctx, config, log)
	if err != nil {
		return nil, fmt.Errorf("the database: %w", err)
	}
	return &Store{Feed: store.NewFeed(feedTables{pool}, log), pool: pool}, nil
}

func requirePrimary(ctx context.Context, conn *pgconn.PgConn) error {
	if err := pgconn.ValidateConnectTargetSessionAttrsPrimary(ctx, conn); err != nil {
		return fmt.Errorf("%w; the origin needs the primary, so name it in the URL, alone or among its standbys", err)
	}
	return nil
}

func connect(ctx context.Context, config *pgxpool.Config, log *slog.Logger) (*pgxpool.Pool, error) {
	first, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, err
	}
	defer first.Close(ctx)
	pooled, err := behindPooler(ctx, first)
	if err != nil {
		return nil, err
	}
	if pooled && !strings.Contains(config.ConnString(), "default_query_exec_mode") {
		log.Info("the database is behind a connection pooler; not using prepared statements")
		config.ConnConfig.DefaultQueryExecMode = replanned
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, pool, first, log); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

// behindPooler reports whether conn leads to a pooler such as PgBouncer, which may give each
// transaction another session. A pooler greets its clients with a process id of its own making.
func behindPooler(ctx context.Context, conn *pgx.Conn) (bool, error) {
	var pid uint32
	err := conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&pid)
	return pid != conn.PgConn().PID(), err
}

// Close closes the connections.
func (s *Store) Close() { s.pool.Close() }

// Head implements store.Store. It is a lookup, so that readiness fails whenever lookups do.
func (s *Store) Head(ctx context.Context) (revision int64, err error) {
	snapshot, err := s.GetLink(ctx, origin.Key{})
	return snapshot.AsOf, err
}

// Intact implements store.Store. A database that is gone fails its reads and writes by itself.
func (s *Store) Intact() error { return nil }

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// collect runs a query whose columns are T's fields, in order.
func collect[T any](ctx context.Context, db querier, sql string, args ...any) ([]T, error) {
	rows, _ := db.Query(ctx, sql, args...) // its error comes back from the rows
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// replanned has a statement planned anew for its arguments. Those that take
// arrays run with one item or a million, and no one plan suits both.
// It leaves nothing in the session between round trips, so it is safe behind a pooler.
const replanned = pgx.QueryExecModeCacheDescribe
