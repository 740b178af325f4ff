package postgres

import (
	"context"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

const stateColumns = "domain, slug, blocked, visits"

func (r *reader) States(ctx context.Context, ids []store.ID) (map[store.ID]api.Standing, error) {
	domains, slugs := idColumns(ids)
	states, err := collect[store.State](ctx, r.tx, selectByID(stateColumns, "turnout_states"), replanned, domains, slugs)
	found := make(map[store.ID]api.Standing, len(states))
	for _, state := range states {
		found[state.ID] = state.Standing
	}
	return found, err
}

func (r *reader) ListStates(ctx context.Context, f store.Filter) ([]store.State, error) {
	return collect[store.State](ctx, r.tx, "SELECT "+stateColumns+` FROM turnout_states
		WHERE (domain, slug) > ($1, $2) AND ($3::text[] IS NULL OR domain = ANY ($3)) AND (blocked OR visits > 0)
		ORDER BY domain, slug LIMIT nullif($4::bigint, 0)`,
		replanned, f.After.Domain, f.After.Slug, []string(f.Scope), f.Limit)
}

func (t *write) RaiseStates(ctx context.Context, states []store.State) error {
	domains, slugs := unzip(states, func(s store.State) (string, string) { return s.Domain, s.Slug })
	blocked := make([]bool, len(states))
	visits := make([]int64, len(states))
	for i, state := range states {
		blocked[i], visits[i] = state.Blocked, state.Visits
	}
	_, err := t.tx.Exec(ctx, `
		INSERT INTO turnout_states AS s SELECT * FROM unnest($1::text[], $2::text[], $3::boolean[], $4::bigint[])
		ON CONFLICT (domain, slug) DO UPDATE
		SET blocked = s.blocked OR excluded.blocked, visits = greatest(s.visits, excluded.visits)`,
		replanned, domains, slugs, blocked, visits)
	return err
}

func (t *write) Unblock(ctx context.Context, id store.ID) error {
	_, err := t.tx.Exec(
		ctx,
		"UPDATE turnout_states SET blocked = false WHERE domain = $1 AND slug = $2",
		id.Domain,
		id.Slug,
	)
	return err
}

// SpendVisit implements store.Store. As one statement, it holds its row's lock for no longer than it must.
func (s *Store) SpendVisit(ctx context.Context, id store.ID, limit int64) (bool, error) {
	result, err := s.pool.Exec(ctx, `
		INSERT INTO turnout_states AS s SELECT domain, slug, false, 1 FROM turnout_links WHERE domain = $1 AND slug = $2
		ON CONFLICT (domain, slug) DO UPDATE SET visits = s.visits + 1 WHERE s.visits < $3`, id.Domain, id.Slug, limit)
	return result.RowsAffected() == 1 && err == nil, err
}
