package sqlite

import (
	"context"
	"time"

	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

// openProcesses opens the list of serve processes. The next poll repeats each report, so
// none waits for the disk. The log is kept short, so that reports go on when the disk is full.
func (s *Store) openProcesses(ctx context.Context, path string) (err error) {
	if _, _, err := sqlitefile.Ensure(path); err != nil {
		return err
	}
	s.processes, err = s.pool(path, 1, "_journal_mode=WAL&_synchronous=NORMAL&_pragma=wal_autocheckpoint(32)")
	if err != nil {
		return err
	}
	_, err = s.processes.ExecContext(ctx, `
		CREATE TABLE IF NOT EXISTS turnout_processes (
			id TEXT PRIMARY KEY, pop TEXT NOT NULL, epoch TEXT NOT NULL, revision INTEGER NOT NULL,
			seen_at INTEGER NOT NULL, abilities TEXT NOT NULL
		) STRICT`)
	return err
}

// Report implements store.Store.
func (s *Store) Report(ctx context.Context, poll origin.Poll, abilities string) error {
	if poll.Leaving {
		_, err := s.processes.ExecContext(ctx, "DELETE FROM turnout_processes WHERE id = ?", poll.Process)
		return err
	}
	_, err := s.processes.ExecContext(ctx, `
		INSERT INTO turnout_processes VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT DO UPDATE SET pop = ?2, epoch = ?3, revision = ?4, seen_at = ?5, abilities = ?6`,
		poll.Process, poll.POP, poll.Epoch, poll.Cursor, ago(0), abilities)
	return err
}

// Processes implements store.Store.
func (s *Store) Processes(ctx context.Context) ([]store.Process, error) {
	head, err := feedTables{s}.Head(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := s.processes.QueryContext(ctx, `
		SELECT id, pop, CASE WHEN epoch = ? THEN revision ELSE 0 END, seen_at, abilities
		FROM turnout_processes ORDER BY pop, id`, head.Epoch)
	if err != nil {
		return nil, err
	}
	return scanAll(rows, func(r row) (p store.Process, err error) {
		var seen int64
		err = r.Scan(&p.ID, &p.POP, &p.Revision, &seen, &p.Abilities)
		p.SeenAt = time.UnixMicro(seen)
		p.Silence = time.Since(p.SeenAt)
		return p, err
	})
}
