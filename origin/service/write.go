package service

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/turnout-edge/turnout/internal/base/massdelete"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/packed"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules"
)

const maxMessageBytes = 4096

// write is one request to change links, and what has come of it.
type write struct {
	api.Write
	note        store.Note
	scope       store.Scope
	owner       string
	began       time.Time
	unsupported []unsupported

	edits   packed.List[store.Edit]
	counts  api.Counts
	deletes map[string]int // by owner
	lists   copiedLists
	// patternDomains has the domains whose patterns it edits.
	patternDomains map[string]bool
	// touchesAnyPath is set if it edits a link that may answer for others: a pattern, the root or not_found.
	touchesAnyPath bool

	// revision is the newest, which is an old one if nothing was stored.
	revision int64
	warnings problems
	// forbidden is set once it has asked for a link that is not its owner's.
	forbidden error
	// effect is only for a dry run.
	effect json.RawMessage
}

func (s *Service) newWrite(ctx context.Context, caller Caller, kind api.Kind, settings api.Write) (*write, error) {
	if err := caller.Require(tokens.Write); err != nil {
		return nil, err
	}
	if len(settings.Message) > maxMessageBytes {
		return nil, api.Refusal(api.BadRequest, "a message is at most %d bytes", maxMessageBytes)
	}
	processes, err := s.Store.Processes(ctx)
	if err != nil {
		return nil, err
	}
	return &write{
		Write:          settings,
		note:           store.Note{Author: caller.Name, Message: settings.Message, Kind: kind},
		scope:          caller.Scope,
		owner:          caller.Owner,
		began:          now(),
		unsupported:    unsupportedBy(processes, s.Compiler),
		deletes:        map[string]int{},
		lists:          copiedLists{},
		patternDomains: map[string]bool{},
		warnings:       problems{listed: []api.Problem{}},
	}, nil
}

// replace adds the edit from a stored link to a draft, unless they are the same. Either may be nil.
func (w *write) replace(before *store.Link, after *draft) {
	w.guard(before)
	w.guard(after.link())
	edit := store.Edit{Before: before, After: after.link()}
	if after != nil {
		edit.Noted = after.Noted
		after.UpdatedAt = w.began
		if before != nil {
			after.CreatedAt = cmp.Or(after.CreatedAt, before.CreatedAt)
		}
		after.CreatedAt = cmp.Or(after.CreatedAt, w.began)
	}
	if !edit.Alters() && !edit.Noted {
		return
	}
	w.add(edit)
	if after == nil {
		w.deletes[before.Owner]++
		return
	}
	w.lists.add(after)
	for _, i := range after.Unsupported {
		w.unsupported[i].addUser(after.ID)
	}
}

// guard has the write refused if its token has an owner, and a link has another. The link may be nil.
func (w *write) guard(link *store.Link) {
	if w.forbidden == nil && w.owner != "" && link != nil && link.Owner != w.owner {
		w.forbidden = refuseProblems(api.Forbidden, api.Problem{
			Link: api.ID(link.ID), Field: "owner", Message: "the token may change only the links of the owner " + w.owner,
		})
	}
}

func (w *write) add(edit store.Edit) {
	w.edits.Add(edit, specBytes(edit.Before)+specBytes(edit.After))
	edit.Count(&w.counts)
	for _, name := range append(edit.Before.Names(), edit.After.Names()...) {
		switch name.Key.Slug {
		case rules.PatternsKey:
			w.patternDomains[name.Key.Domain] = true
			w.touchesAnyPath = true
		case rules.Fold("/"), rules.Fold(rules.NotFoundSlug):
			w.touchesAnyPath = true
		}
	}
}

func (w *write) written() api.Written {
	return api.Written{
		Revision: w.revision,
		Time:     w.began,
		Counts:   w.counts,
		Warnings: w.warnings.listed,
		Effect:   w.effect,
	}
}

// checkDeletes refuses more deletions than were asked for.
func (w *write) checkDeletes(ctx context.Context, view store.Reader) error {
	deleted := w.counts.Deleted
	if w.MaxDeletes != nil && deleted > *w.MaxDeletes {
		return api.Refusal(api.Conflict, "it would delete %d of the links, and the limit is %d", deleted, *w.MaxDeletes)
	}
	if w.MaxDeletes != nil || deleted <= massdelete.Few {
		return nil
	}
	var losses []massdelete.Loss
	for owner, count := range w.deletes {
		had, err := view.Count(ctx, owner, w.scope)
		if err != nil {
			return err
		}
		losses = append(losses, massdelete.Loss{Deleted: count, Had: had})
	}
	if massdelete.Is(losses...) {
		return api.Refusal(api.Conflict, "%s (in the API, max_deletes=%d)", api.MassDelete(deleted), deleted)
	}
	return nil
}
