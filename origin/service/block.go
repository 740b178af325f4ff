package service

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

// Block has a link and its aliases answer 410 until Unblock. Its content stays as it is, and may still be edited.
func (s *Service) Block(ctx context.Context, caller Caller, ref Ref, edit Edit) (api.Written, error) {
	return s.setBlock(ctx, caller, ref, edit, api.KindBlock)
}

// Unblock lifts a block.
func (s *Service) Unblock(ctx context.Context, caller Caller, ref Ref, edit Edit) (api.Written, error) {
	return s.setBlock(ctx, caller, ref, edit, api.KindUnblock)
}

func (s *Service) setBlock(ctx context.Context, caller Caller, ref Ref, edit Edit, kind api.Kind) (api.Written, error) {
	if err := caller.requireOperator(string(kind)); err != nil {
		return api.Written{}, err
	}
	return s.editNamed(ctx, caller, ref, edit, kind,
		func(ctx context.Context, tx store.Tx, job *write, id store.ID, link *store.Link) error {
			states, err := tx.States(ctx, []store.ID{id})
			if err != nil {
				return err
			}
			blocks := kind == api.KindBlock
			changes := states[id].Blocked != blocks
			switch {
			case link == nil && (blocks || !changes):
				return notFoundIn(ctx, tx, id)
			case !changes:
				return nil
			case link == nil: // the block has outlasted it
				job.note.Domains = []string{id.Domain}
				job.counts.Changed++
			default:
				job.add(store.Edit{Before: link, After: new(*link), Noted: true})
			}
			if blocks {
				return tx.RaiseStates(ctx, []store.State{{ID: id, Standing: api.Standing{Blocked: true}}})
			}
			return tx.Unblock(ctx, id)
		})
}

// checkBlockedNames keeps a token with an owner from freeing the names of a blocked link, which it could then
// give to another. A block stops no apply.
func (w *write) checkBlockedNames(ctx context.Context, view store.Reader) error {
	if w.owner == "" || w.note.Kind == api.KindApply {
		return nil
	}
	var refused problems
	for edits := range w.edits.Batches() {
		var losing []store.ID
		for _, edit := range edits {
			kept := edit.After.Names()
			if slices.ContainsFunc(edit.Before.Names(), func(name store.Name) bool { return !slices.Contains(kept, name) }) {
				losing = append(losing, edit.ID())
			}
		}
		states, err := view.States(ctx, losing)
		if err != nil {
			return err
		}
		for _, id := range losing {
			if states[id].Blocked {
				refused.addFor(id, "it is blocked, so this token cannot delete it or take an alias from it")
			}
		}
	}
	return refused.refuse(api.Forbidden)
}

// asServed puts, in the place of a blocked link, one that takes the same requests and refuses them.
// So a POP of any release, and every cache, needs to know nothing of blocks.
func asServed(link origin.Stored) origin.Stored {
	if !link.Blocked {
		return link
	}
	var own rules.Spec
	_ = json.Unmarshal(link.Spec, &own)     // it was checked when it was stored
	refusing, _ := json.Marshal(rules.Spec{ // texts and numbers always marshal
		Aliases: own.Aliases, Pattern: own.Pattern, Priority: own.Priority, ForwardPath: own.ForwardPath, Tags: own.Tags,
		Rules: []rules.Rule{{Name: "blocked", When: rules.When{Expr: "true"}, Status: api.Gone}},
	})
	return origin.Stored{Slug: link.Slug, Spec: refusing}
}

// forPOPs returns a snapshot whose links are as they are served.
func forPOPs(snapshot origin.Snapshot) origin.Snapshot {
	for i, link := range snapshot.Links {
		snapshot.Links[i] = asServed(link)
	}
	return snapshot
}
