package postgres

import (
	"context"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

// Report implements store.Store.
func (s *Store) Report(ctx context.Context, poll origin.Poll, abilities string) error {
	if poll.Leaving {
		_, err := s.pool.Exec(ctx, "DELETE FROM turnout_processes WHERE id = $1", poll.Process)
		return err
	}
	// The next poll repeats it, so it need not wait for the disk.
	_, err := s.pool.Exec(ctx, `
		INSERT INTO turnout_processes SELECT $1, $2, $3, $4, now(), $5 FROM set_config('synchronous_commit', 'off', true)
		ON CONFLICT (id) DO UPDATE SET epoch = $3, revision = $4, seen_at = now(), abilities = $5`,
		poll.Process, poll.POP, poll.Epoch, poll.Cursor, abilities)
	return err
}

// Processes implements store.Store.
func (s *Store) Processes(ctx context.Context) ([]store.Process, error) {
	return collect[store.Process](ctx, s.pool, `
		SELECT p.id, p.pop, CASE WHEN p.epoch = h.epoch THEN p.revision ELSE 0 END, p.seen_at, now() - p.seen_at, p.abilities
		FROM turnout_processes p, turnout_head h ORDER BY p.pop, p.id`)
}
