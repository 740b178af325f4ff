package store

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
)

// Edit replaces Before with After; either may be nil. Before was read in the same
// write, and may lack its Spec.
type Edit struct {
	Before, After *Link
	// Warm has every POP load the link.
	Warm bool
	// Noted counts it as a change, and keeps it in the history, although it alters nothing.
	Noted bool
}

// ID returns the link that the edit is of.
func (e Edit) ID() ID { return cmp.Or(e.After, e.Before).ID }

// Alters reports whether the link's content or owner differs afterwards.
func (e Edit) Alters() bool { return !Same(e.Before.Version(), e.After.Version()) }

// Change describes the edit, without specs.
func (e Edit) Change() api.Change {
	return api.Change{ID: api.ID(e.ID()), Before: e.Before.Version(), After: e.After.Version()}
}

// Count adds the edit to some counts.
func (e Edit) Count(counts *api.Counts) {
	switch {
	case e.Before == nil:
		counts.Added++
	case e.After == nil:
		counts.Deleted++
	case e.Alters() || e.Noted:
		counts.Changed++
	}
}

// renames reports whether the link's slug and aliases differ afterwards.
func (e Edit) renames() bool {
	return e.Before == nil || e.After == nil || !slices.Equal(e.Before.Aliases, e.After.Aliases)
}

// EditTables is what Apply needs of a database.
type EditTables interface {
	RemoveNames(ctx context.Context, names []Name) error
	// Store keeps the history, adds the names, replaces the links and updates the feed, in that order.
	Store(ctx context.Context, delta Delta) error
	// Conclude records the revision, and brings the domains that it touched and the head up to date.
	Conclude(ctx context.Context, revision Revision) error
}

// Apply is Tx.Apply for any database. All old names go first, so that a name can pass
// from one link to another whatever their order.
func Apply(ctx context.Context, tables EditTables, number int64, note Note, batches iter.Seq[[]Edit]) error {
	revision := Revision{Number: number, Note: note, Counts: map[string]api.Counts{}}
	for _, domain := range note.Domains {
		revision.Counts[domain] = api.Counts{}
	}
	for edits := range batches {
		var removed []Name
		for _, edit := range edits {
			counts := revision.Counts[edit.ID().Domain]
			edit.Count(&counts)
			revision.Counts[edit.ID().Domain] = counts
			if edit.renames() {
				removed = append(removed, edit.Before.Names()...)
			}
		}
		if err := tables.RemoveNames(ctx, removed); err != nil {
			return err
		}
	}
	for edits := range batches {
		if err := tables.Store(ctx, newDelta(edits, number)); err != nil {
			return err
		}
	}
	return tables.Conclude(ctx, revision)
}

// Delta is what a store removes and then adds, to make a batch of edits.
type Delta struct {
	Revision     int64
	AddedNames   []Name
	RemovedLinks []ID
	AddedLinks   []*Link
	// History has the changes to keep. The store adds the spec of each Before.
	History []api.Change
	// Keys has every key that goes into the feed, and says whether POPs should load it.
	Keys map[origin.Key]bool
}

func newDelta(edits []Edit, revision int64) Delta {
	d := Delta{Revision: revision, Keys: make(map[origin.Key]bool, len(edits))}
	for _, edit := range edits {
		if edit.Alters() || edit.Noted {
			d.History = append(d.History, edit.Change())
		}
		if edit.Before != nil {
			d.RemovedLinks = append(d.RemovedLinks, edit.Before.ID)
			d.touch(edit.Before.Names(), false)
		}
		if edit.After == nil {
			continue
		}
		names := edit.After.Names()
		if edit.renames() {
			d.AddedNames = append(d.AddedNames, names...)
		}
		edit.After.Revision = revision
		d.AddedLinks = append(d.AddedLinks, edit.After)
		d.touch(names, edit.Warm || edit.After.Prewarm)
	}
	return d
}

func (d *Delta) touch(names []Name, warm bool) {
	for _, name := range names {
		d.Keys[name.Key] = d.Keys[name.Key] || warm
	}
}
