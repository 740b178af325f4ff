package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/diff"
	"github.com/turnout-edge/turnout/rules/report"
)

// comparison is the links around a dry run's edits, without and with them. They are gathered
// under the write lock, and compared after it.
type comparison struct {
	before, after []*rules.Link
	unproven      []diff.Doubt
	// replaced has the links that were there before, and were edited.
	replaced []store.ID
}

// comparisonOf reads a transaction that holds the job's edits.
func (s *Service) comparisonOf(ctx context.Context, tx store.Tx, job *write) (*comparison, error) {
	c := &comparison{}
	if job.edits.Len() > api.MaxBatch {
		c.unproven = []diff.Doubt{{Link: "*", Reason: fmt.Sprintf(
			"the origin compares up to %d changed links; turnout diff compares any number", api.MaxBatch)}}
		return c, nil
	}
	if job.counts == (api.Counts{}) {
		return c, nil
	}
	// The edits may lack the specs that they replace, which the history has.
	replaced, err := tx.History(ctx, store.HistoryFilter{Revision: tx.Head().Revision, Specs: true})
	if err != nil {
		return nil, err
	}
	edits := map[store.ID]store.Edit{}
	around := newFinder(ctx, tx, s.Compiler, job.scope)
	for edit := range job.edits.All() {
		edits[edit.ID()] = edit
		around.findAround(append(edit.Before.Names(), edit.After.Names()...))
	}
	states, err := tx.States(ctx, slices.Collect(maps.Keys(edits)))
	if err != nil {
		return nil, err
	}
	for _, change := range replaced {
		id := store.ID(change.ID)
		isBlocked := states[id].Blocked
		wasBlocked := isBlocked != edits[id].Noted
		if change.Before != nil {
			c.replaced = append(c.replaced, id)
			c.add(&c.before, s.Compiler, id, origin.Stored{Slug: id.Slug, Spec: change.Before.Link, Blocked: wasBlocked})
		}
		if after := edits[id].After; after != nil {
			c.add(&c.after, s.Compiler, id, origin.Stored{Slug: id.Slug, Spec: after.Spec, Blocked: isBlocked})
		}
	}
	for id, link := range around.compiled {
		if _, edited := edits[id]; !edited && link != nil {
			c.before = append(c.before, link)
			c.after = append(c.after, link)
		}
	}
	return c, around.err
}

// findAround compiles the links that would answer for some names, if those had none of their own.
func (f *finder) findAround(names []store.Name) {
	for _, name := range names {
		slugs := []string{rules.PatternsKey, rules.Fold("/"), rules.Fold(rules.NotFoundSlug)}
		for end := len(name.Key.Slug); end > 0; end = strings.LastIndexByte(name.Key.Slug[:end], '/') {
			slugs = append(slugs, name.Key.Slug[:end])
		}
		for _, slug := range slugs {
			_, _ = f.Find(name.Key.Domain, slug) // a link that does not compile answers nobody
			_, _ = f.Find("", slug)
		}
	}
}

func (c *comparison) add(side *[]*rules.Link, compiler *rules.Compiler, id store.ID, stored origin.Stored) {
	link, err := asServed(stored).Compile(compiler, id.Domain)
	if err != nil {
		c.unproven = append(
			c.unproven,
			diff.Doubt{Link: api.ID(id).String(), Reason: "it does not compile: " + err.Error()},
		)
		return
	}
	*side = append(*side, link)
}

// How many links' clicks a dry run judges, and how many of each.
const (
	replayedLinks  = 10
	replayedClicks = 10_000
)

// effectOf returns what diff --json prints. It leaves the clicks out if their store is away.
func (s *Service) effectOf(ctx context.Context, c *comparison, replay bool) (json.RawMessage, error) {
	result := diff.Compare(s.Compiler, c.before, c.after, time.Now())
	result.Unproven = append(result.Unproven, c.unproven...)
	if replay && s.Clicks != nil && len(c.replaced) <= replayedLinks {
		err := result.Replay(func(visit func(diff.Click)) (_ int, err error) {
			for _, id := range c.replaced {
				err = errors.Join(err,
					s.Clicks.Recent(ctx, clickstore.Link(id), replayedClicks, func(e *clicks.Event) { visit(e.ForDiff()) }))
			}
			return 0, err
		})
		if err != nil {
			result.Clicks = nil
		}
	}
	return json.Marshal(report.Diff{Result: result})
}
