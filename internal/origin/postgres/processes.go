package postgres

import (
	"context"
	"time"

	"github.com/turnout-edge/turnout/origin"
)

// reachableFor is how long after its last poll a process counts as serving.
const reachableFor = 10 * time.Second

// Process is a serve process, as it last reported.
type Process struct {
	ID, POP string
	// Revision is 0 if the process is still in another epoch.
	Revision  int64
	SeenAt    time.Time
	Reachable bool
}

func (s *Store) report(ctx context.Context, poll origin.Poll) error {
	if poll.Leaving {
		_, err := s.pool.Exec(ctx, "DELETE FROM turnout_processes WHERE id = $1", poll.Process)
		return err
	}
	// The next poll repeats it, so it need not wait for the disk.
	_, err := s.pool.Exec(ctx, `
		INSERT INTO turnout_processes SELECT $1, $2, $3, $4, now() FROM set_config('synchronous_commit', 'off', true)
		ON CONFLICT (id) DO UPDATE SET epoch = $3, revision = $4, seen_at = now()`, poll.Process, poll.POP, poll.Epoch, poll.Cursor)
	return err
}

// Processes returns every process heard from in the last day.
func (s *Store) Processes(ctx context.Context) ([]Process, error) {
	return collect[Process](ctx, s.pool, `
		SELECT p.id, p.pop, CASE WHEN p.epoch = h.epoch THEN p.revision ELSE 0 END, p.seen_at, p.seen_at > now() - $1::interval
		FROM turnout_processes p, turnout_head h ORDER BY p.pop, p.id`, reachableFor)
}
