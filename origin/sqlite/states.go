package sqlite

import (
	"context"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

const selectStates = "SELECT domain, slug, blocked, visits FROM turnout_states"

func scanState(r row) (s store.State, err error) {
	err = r.Scan(&s.Domain, &s.Slug, &s.Blocked, &s.Visits)
	return s, err
}

func (t *transaction) States(ctx context.Context, ids []store.ID) (map[store.ID]api.Standing, error) {
	states, err := collect(ctx, t, scanState, selectStates+withGivenIDs, jsonIDs(ids))
	found := make(map[store.ID]api.Standing, len(states))
	for _, state := range states {
		found[state.ID] = state.Standing
	}
	return found, err
}

func (t *transaction) ListStates(ctx context.Context, f store.Filter) ([]store.State, error) {
	var where filter
	where.add(true, "(domain, slug) > (?, ?) AND (blocked OR visits > 0)", f.After.Domain, f.After.Slug)
	where.add(f.Scope != nil, "+domain IN (SELECT value FROM json_each(?))", jsonList(f.Scope))
	return collect(ctx, t, scanState, selectStates+where.clause("domain, slug", f.Limit), where.args...)
}

func (t *transaction) RaiseStates(ctx context.Context, states []store.State) error {
	for _, s := range states {
		err := t.exec(ctx, `
			INSERT INTO turnout_states VALUES (?1, ?2, ?3, ?4)
			ON CONFLICT DO UPDATE SET blocked = blocked OR ?3, visits = max(visits, ?4)`, s.Domain, s.Slug, s.Blocked, s.Visits)
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) Unblock(ctx context.Context, id store.ID) error {
	return t.exec(ctx, "UPDATE turnout_states SET blocked = false WHERE domain = ? AND slug = ?", id.Domain, id.Slug)
}

// SpendVisit implements store.Store.
func (s *Store) SpendVisit(ctx context.Context, id store.ID, limit int64) (bool, error) {
	var changed int64
	err := s.write(ctx, func(t *transaction) (err error) {
		changed, err = t.count(ctx, `
			INSERT INTO turnout_states SELECT domain, slug, false, 1 FROM turnout_links WHERE domain = ? AND slug = ?
			ON CONFLICT DO UPDATE SET visits = visits + 1 WHERE visits < ?`, id.Domain, id.Slug, limit)
		return err
	})
	return changed == 1 && err == nil, err
}
