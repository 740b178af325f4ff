package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	driver "modernc.org/sqlite"

	"github.com/turnout-edge/turnout/origin/store"
)

// SQLite's result codes for a write that the disk did not take.
const (
	codeIOError = 10
	codeFull    = 13
)

// transaction implements store.Tx and store.FeedView. Edits run a few statements for
// each link, so it prepares each statement once.
type transaction struct {
	tx         *sql.Tx
	head       store.Head
	statements map[string]*sql.Stmt
	// unindexed is the id from which on the links are not yet in the index of searches, or 0.
	unindexed int64
}

// Read implements store.Store.
func (s *Store) Read(ctx context.Context, job func(store.Reader) error) error {
	return transact(ctx, s.readers, func(t *transaction) error { return job(t) })
}

// Write implements store.Store.
func (s *Store) Write(ctx context.Context, job func(store.Tx) error) error {
	return s.write(ctx, func(t *transaction) error { return job(t) })
}

func (s *Store) write(ctx context.Context, job func(*transaction) error) error {
	began := false
	err := transact(ctx, s.writer, func(t *transaction) error {
		began = true
		if err := job(t); err != nil {
			return err
		}
		return cmp.Or(t.index(ctx), s.Intact())
	})
	if !began && ctx.Err() != nil {
		return fmt.Errorf("%w: %w", store.ErrBusy, err)
	}
	if !isDiskFailure(err) {
		return err
	}
	// The failed write's pages are still in the log, and keep the disk full.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, _ = s.writer.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)") // if this fails, later writes reuse the room
	return fmt.Errorf("%w: %w", store.ErrDisk, err)
}

func isDiskFailure(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return errors.Is(err, syscall.ENOSPC)
	}
	code := failure.Code() & 0xff // the other bits give details
	return code == codeFull || code == codeIOError
}

func transact(ctx context.Context, db *sql.DB, job func(*transaction) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only if the transaction has ended already
	t := &transaction{tx: tx, statements: map[string]*sql.Stmt{}}
	// The first read fixes what the transaction sees.
	if t.head, err = scanHead(tx.QueryRowContext(ctx, headQuery)); err != nil {
		return err
	}
	if err := job(t); err != nil {
		return err
	}
	return tx.Commit()
}

func (t *transaction) Try(ctx context.Context, step func() (keep bool, err error)) error {
	before := *t
	if err := t.exec(ctx, "SAVEPOINT try"); err != nil {
		return err
	}
	keep, err := step()
	if err == nil && !keep {
		*t = before
		err = t.exec(ctx, "ROLLBACK TO try")
	}
	if err != nil {
		return err
	}
	return t.exec(ctx, "RELEASE try")
}

// prepared returns a statement, which is closed with the transaction.
func (t *transaction) prepared(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if t.statements[query] == nil {
		t.statements[query], err = t.tx.PrepareContext(ctx, query)
	}
	return t.statements[query], err
}

// count runs a statement, and returns how many rows it changed.
func (t *transaction) count(ctx context.Context, query string, args ...any) (int64, error) {
	statement, err := t.prepared(ctx, query)
	if err != nil {
		return 0, err
	}
	result, err := statement.ExecContext(ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (t *transaction) exec(ctx context.Context, query string, args ...any) error {
	_, err := t.count(ctx, query, args...)
	return err
}

// row is a *sql.Row or *sql.Rows.
type row interface{ Scan(into ...any) error }

// collect runs a query, and returns what scan makes of each row.
func collect[T any](
	ctx context.Context,
	t *transaction,
	scan func(row) (T, error),
	query string,
	args ...any,
) ([]T, error) {
	statement, err := t.prepared(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args...)
	if err != nil {
		return nil, err
	}
	return scanAll(rows, scan)
}

func scanAll[T any](rows *sql.Rows, scan func(row) (T, error)) (all []T, err error) {
	defer rows.Close()
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

func scanValue[T any](r row) (value T, err error) {
	err = r.Scan(&value)
	return value, err
}

// first runs a query of one column, and returns its first value, or else the zero value.
func first[T any](ctx context.Context, t *transaction, query string, args ...any) (value T, err error) {
	values, err := collect(ctx, t, scanValue[T], query, args...)
	if len(values) > 0 {
		value = values[0]
	}
	return value, err
}

// filter is a WHERE clause. It holds only the conditions that apply, so that SQLite picks an index for them.
type filter struct {
	conditions []string
	args       []any
}

func (f *filter) add(applies bool, condition string, args ...any) {
	if applies {
		f.conditions = append(f.conditions, condition)
		f.args = append(f.args, args...)
	}
}

// clause returns the end of a query. A limit of 0 is none.
func (f *filter) clause(order string, limit int) string {
	text := " ORDER BY " + order
	if f.conditions != nil {
		text = " WHERE " + strings.Join(f.conditions, " AND ") + text
	}
	if limit > 0 {
		text += fmt.Sprint(" LIMIT ", limit)
	}
	return text
}

// jsonList is how a list is stored, and passed to json_each.
func jsonList[T string | int64 | [2]string](items []T) string {
	text, _ := json.Marshal(items) // texts and numbers always encode
	return string(text)
}

// ago returns a stored time.
func ago(age time.Duration) int64 { return time.Now().Add(-age).UnixMicro() }
