package apply

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/internal/base/massdelete"
	"github.com/turnout-edge/turnout/origin/api"
)

// Revert undoes a revision, and returns the revision that has the result.
func (j *Job) Revert(ctx context.Context, revision int64) (int64, error) {
	return j.rollBack(ctx, "Reverted", func(settings api.Rollback) (api.Written, error) {
		return j.Origin.Revert(ctx, revision, settings)
	})
}

// Restore makes the origin hold exactly what a backup holds, and returns the revision that has it.
func (j *Job) Restore(ctx context.Context, backup []byte) (int64, error) {
	return j.rollBack(ctx, "Restored", func(settings api.Rollback) (api.Written, error) {
		return j.Origin.Restore(ctx, backup, settings)
	})
}

// rollBack carries out a write that the origin plans itself. That takes one
// request, unless someone is to see the plan before it is stored.
func (j *Job) rollBack(
	ctx context.Context,
	verb string,
	send func(api.Rollback) (api.Written, error),
) (int64, error) {
	settings := api.Rollback{Write: j.Write, Specs: j.DryRun}
	if j.Ask != nil {
		trial := settings
		trial.DryRun = true
		trial.MaxDeletes = new(AnyDeletes)
		planned, err := send(trial)
		if err != nil {
			return 0, explainRollback(err)
		}
		planOf(planned.Changes).print(j.Out)
		if err := j.askToDelete(planned.Deleted); err != nil {
			return 0, err
		}
		settings.MaxDeletes = new(max(planned.Deleted, massdelete.Few)) // links may be added meanwhile
	}
	began := time.Now()
	written, err := send(settings)
	if err != nil {
		return 0, explainRollback(err)
	}
	took := time.Since(began)
	if j.Ask == nil {
		planOf(written.Changes).print(j.Out)
	}
	if len(written.Changes) == 0 {
		return written.Revision, nil
	}
	if j.DryRun {
		if err := j.printEffectOf(ctx, written.Changes); err != nil {
			return 0, err
		}
	}
	j.printResult(verb, written, took)
	return written.Revision, nil
}

func planOf(changes []api.Change) *plan {
	steps := make([]step, len(changes))
	for i, c := range changes {
		s := step{id: c.ID, action: api.Update}
		switch {
		case c.Before == nil:
			s.action = api.Create
		case c.After == nil:
			s.action = api.Prune
		case c.Before.Owner != c.After.Owner:
			s = step{id: c.ID, action: api.Adopt, from: c.Before.Owner, to: c.After.Owner}
		}
		if c.Before != nil && (c.After == nil || c.After.Digest != c.Before.Digest) {
			s.editedBy = c.Before.EditedBy
		}
		steps[i] = s
	}
	return &plan{steps: steps}
}

func (j *Job) printEffectOf(ctx context.Context, changes []api.Change) error {
	changed := make([]changedLink, len(changes))
	for i, c := range changes {
		changed[i].id = c.ID
		if c.After == nil {
			continue
		}
		if changed[i].link = j.compile(c.ID, c.After.Link); changed[i].link == nil {
			return nil
		}
	}
	return j.printEffect(ctx, changed, nil)
}

func explainRollback(err error) error {
	refused := refusal(err)
	if refused == nil {
		return fmt.Errorf("%w; either all was stored or nothing, and turnout log shows which", err)
	}
	var others strings.Builder
	for _, problem := range refused.Problems {
		if !strings.Contains(refused.Message, problem.String()) {
			others.WriteString("\n  " + problem.String())
		}
	}
	return fmt.Errorf("nothing was stored: %w%s", err, &others)
}
