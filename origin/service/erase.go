package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
)

// The feed names an erased link until the POPs have heard of it, but no longer than eraseWait.
// One that is later drops all that it holds, as after any gap in the feed.
const (
	eraseWait = 3 * time.Second
	erasePoll = 20 * time.Millisecond
)

// Erase deletes a link, if it is still there, and all that the origin keeps of it. It may be repeated.
func (s *Service) Erase(ctx context.Context, caller Caller, ref Ref, edit Edit) (api.Written, error) {
	if err := caller.requireOperator("erase"); err != nil {
		return api.Written{}, err
	}
	id, err := s.resolve(ctx, caller, tokens.Write, ref)
	if err != nil {
		return api.Written{}, err
	}
	job, err := s.newWrite(ctx, caller, api.KindErase, edit.Write)
	if err != nil {
		return api.Written{}, err
	}
	job.note.Domains = []string{id.Domain}
	clicked := false
	if s.Clicks != nil {
		clicked, _ = s.Clicks.Has(ctx, clickstore.Link(id)) // a store that is away must not keep the link alive
	}
	err = s.commit(ctx, job, func(ctx context.Context, tx store.Tx) error {
		link, err := edit.current(ctx, tx, id)
		if err != nil {
			return err
		}
		keys, known, err := traces(ctx, tx, id, link)
		if err != nil {
			return err
		}
		if !known && !clicked {
			return notFoundIn(ctx, tx, id)
		}
		states, err := tx.States(ctx, []store.ID{id})
		if err != nil {
			return err
		}
		if states[id].Blocked {
			job.warnings.addFor(id, "its block is erased too, so a new link of this name would answer")
		}
		job.replace(link, nil)
		if err := s.change(ctx, tx, job); err != nil || job.DryRun {
			return err
		}
		return forget(ctx, tx, id, keys)
	})
	if err == nil && !job.DryRun {
		err = s.finishErasing(ctx, id, job.revision)
	}
	return job.written(), err
}

// traces returns every key that a link has had, and whether the database knows of it at all. The link may be nil.
func traces(
	ctx context.Context,
	view store.Reader,
	id store.ID,
	link *store.Link,
) (keys []origin.Key, known bool, err error) {
	changes, historyErr := view.History(ctx, store.HistoryFilter{Link: &id, Specs: true})
	states, statesErr := view.States(ctx, []store.ID{id})
	marks, marksErr := view.Marks(ctx, []store.ID{id})
	erased, erasedErr := erasuresOf(ctx, view, []store.ID{id})
	all := store.Link{ID: id}
	if link != nil {
		all.Aliases = slices.Clone(link.Aliases)
	}
	for _, change := range changes {
		var version struct{ Aliases []string }
		if change.Before != nil && json.Unmarshal(change.Before.Link, &version) == nil {
			for _, alias := range version.Aliases {
				parsed, _ := rules.ParseSlug(alias) // it was checked when it was stored
				all.Aliases = append(all.Aliases, parsed)
			}
		}
	}
	for _, name := range all.Names() {
		keys = append(keys, name.Key)
	}
	known = link != nil || len(changes)+len(states)+len(marks)+len(erased) > 0
	return keys, known, cmp.Or(historyErr, statesErr, marksErr, erasedErr)
}

func forget(ctx context.Context, tx store.Tx, id store.ID, keys []origin.Key) error {
	erasure := store.Erasure{
		Domain:   id.Domain,
		Erasure:  api.Erasure{Hash: id.Hash(), Time: now()},
		Revision: tx.Head().Revision,
	}
	if err := tx.AddErasures(ctx, []store.Erasure{erasure}); err != nil {
		return err
	}
	if err := eraseAnswers(ctx, tx, id); err != nil {
		return err
	}
	return tx.Forget(ctx, id, keys)
}

func (s *Service) finishErasing(ctx context.Context, id store.ID, revision int64) error {
	for began := time.Now(); time.Since(began) < eraseWait; time.Sleep(erasePoll) {
		if status, err := s.statusOf(ctx, revision, time.Time{}); err != nil || status.Propagated {
			break
		}
	}
	err := s.Store.FinishErasing(ctx)
	if s.Clicks != nil {
		err = errors.Join(err, s.Clicks.Erase(ctx, clickstore.Link(id)))
	}
	if err != nil {
		s.Log.Error("an erase was not finished", "revision", revision, "error", err)
		return api.Refusal(api.Unavailable, "the link is gone, but some of its data may not be; erase it again")
	}
	return nil
}

// erasuresOf returns the last erasure of those of the links that have one.
func erasuresOf(ctx context.Context, view store.Reader, ids []store.ID) (map[store.ID]store.Erasure, error) {
	byHash := make(map[string]store.ID, len(ids))
	for _, id := range ids {
		byHash[id.Hash()] = id
	}
	erasures, err := view.Erasures(ctx, slices.AppendSeq([]string{}, maps.Keys(byHash)))
	found := make(map[store.ID]store.Erasure, len(erasures))
	for _, erasure := range erasures {
		if id := byHash[erasure.Hash]; id.Domain == erasure.Domain {
			found[id] = erasure
		}
	}
	return found, err
}
