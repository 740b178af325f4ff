package service

import (
	"context"
	"encoding/json"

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
	wanted := api.Standing{Blocked: kind == api.KindBlock}
	return s.editExisting(ctx, caller, ref, edit, kind,
		func(ctx context.Context, tx store.Tx, job *write, link *store.Link) error {
			states, err := tx.States(ctx, []store.ID{link.ID})
			if err != nil || states[link.ID].Blocked == wanted.Blocked {
				return err
			}
			job.add(store.Edit{Before: link, After: new(*link), Noted: true})
			if wanted.Blocked {
				return tx.RaiseStates(ctx, []store.State{{ID: link.ID, Standing: wanted}})
			}
			return tx.Unblock(ctx, link.ID)
		})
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
