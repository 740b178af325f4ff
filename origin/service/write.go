package service

import (
	"context"
	"net/http"
	"time"

	"github.com/turnout-edge/turnout/internal/base/massdelete"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/packed"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

const maxMessageBytes = 4096

// write is one request to change links, and what has come of it.
type write struct {
	note          store.Note
	scope         store.Scope
	dryRun, force bool
	// maxDeletes, unless nil, takes the place of the rule for mass deletes.
	maxDeletes *int64
	began      time.Time
	gaps       []gap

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
}

func (s *Service) newWrite(r *http.Request, kind api.Kind) (*write, error) {
	query := queryOf(r)
	caller := callerOf(r)
	message := query.Get("message")
	if len(message) > maxMessageBytes {
		return nil, refusal(http.StatusBadRequest, "a message is at most %d bytes", maxMessageBytes)
	}
	processes, err := s.Store.Processes(r.Context())
	if err != nil {
		return nil, err
	}
	return &write{
		note:           store.Note{Author: caller.Name, Message: message, Kind: kind},
		scope:          caller.Scope,
		dryRun:         query.on("dry_run"),
		force:          query.on("force"),
		maxDeletes:     query.number("max_deletes"),
		began:          now(),
		gaps:           gapsOf(s.needs, processes),
		deletes:        map[string]int{},
		lists:          copiedLists{},
		patternDomains: map[string]bool{},
		warnings:       problems{listed: []api.Problem{}},
	}, nil
}

// replace adds the edit from a stored link to a draft, unless they are the same. Either may be nil.
func (w *write) replace(before *store.Link, after *draft) {
	if after != nil {
		after.UpdatedAt = w.began
	}
	edit := store.Edit{Before: before, After: after.link()}
	if !edit.Alters() {
		return
	}
	w.add(edit)
	if after == nil {
		w.deletes[before.Owner]++
		return
	}
	w.lists.add(after)
	for _, i := range after.Lacking {
		w.gaps[i].add(after.ID)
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
	return api.Written{Revision: w.revision, Time: w.began, Counts: w.counts, Warnings: w.warnings.listed}
}

// checkDeletes refuses more deletions than were asked for.
func (w *write) checkDeletes(ctx context.Context, view store.Reader) error {
	deleted := w.counts.Deleted
	if w.maxDeletes != nil && int64(deleted) > *w.maxDeletes {
		return refusal(http.StatusConflict, "it would delete %d of the links, and the limit is %d", deleted, *w.maxDeletes)
	}
	if w.maxDeletes != nil || deleted <= massdelete.Few {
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
		return refusal(http.StatusConflict, "%s (in the API, max_deletes=%d)", api.MassDelete(deleted), deleted)
	}
	return nil
}
