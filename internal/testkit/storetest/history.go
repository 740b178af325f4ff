package storetest

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

func applyNoted(t *testing.T, s store.Store, note store.Note, edits ...store.Edit) {
	t.Helper()
	equal(t, "the error", s.Write(t.Context(), func(tx store.Tx) error {
		return tx.Apply(t.Context(), note, slices.Chunk(edits, 1))
	}), nil)
}

func revisionsIn(t *testing.T, s store.Store, filter store.RevisionFilter) []store.Revision {
	return read(t, s, func(view store.Reader) ([]store.Revision, error) { return view.Revisions(t.Context(), filter) })
}

func changesIn(t *testing.T, s store.Store, filter store.HistoryFilter) []store.Change {
	changes := read(t, s, func(view store.Reader) ([]store.Change, error) { return view.History(t.Context(), filter) })
	for i := range changes {
		changes[i].Created = changes[i].Created.UTC()
	}
	return changes
}

// version returns a link whose content is told by its digest.
func version(domain, slug, digest string) *store.Link {
	link := Link(domain, slug)
	link.Digest = digest
	link.CreatedAt = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	link.Spec = fmt.Appendf(nil, `{"title":  %q}`, digest)
	return link
}

func revisions(t *testing.T, db Database) {
	s := db.Open()
	a := version("", "a", "1")
	b := version(host, "b", "1")
	note := store.Note{
		Time: time.Date(2026, 3, 1, 12, 0, 0, 123456000, time.UTC), Author: "ci", Message: "Größe\n'x'",
		Kind: api.KindRevert, Reverts: 7,
	}
	Apply(t, s, store.Edit{After: a}, store.Edit{After: b})
	Apply(t, s, store.Edit{Before: a, After: new(*a)})
	applyNoted(t, s, note, store.Edit{Before: a}, store.Edit{Before: b, After: version(host, "b", "2")})

	newest := revisionsIn(t, s, store.RevisionFilter{})[0]
	newest.Time = newest.Time.UTC()
	equal(t, "the newest", newest,
		store.Revision{Number: 3, Note: note, Counts: map[string]api.Counts{"": {Deleted: 1}, host: {Changed: 1}}})
	equal(t, "the counts of a link written unchanged",
		revisionsIn(t, s, store.RevisionFilter{Numbers: []int64{2}})[0].Counts, map[string]api.Counts{"": {}})
	for want, filter := range map[string]store.RevisionFilter{
		"[3 2 1]": {}, "[3]": {Limit: 1}, "[2]": {Above: 1, Below: 3}, "[3 1]": {Scope: store.Scope{host, "other.test"}},
		"[2 1]": {Numbers: []int64{1, 2, 9}}, "[]": {Numbers: []int64{}},
	} {
		var numbers []int64
		for _, revision := range revisionsIn(t, s, filter) {
			numbers = append(numbers, revision.Number)
		}
		equal(t, fmt.Sprintf("%+v", filter), fmt.Sprint(numbers), want)
	}
}

func history(t *testing.T, db Database) {
	s := db.Open()
	first := version("", "a", "1")
	first.EditedBy = "support"
	adopted := version("", "a", "1")
	adopted.Owner = "other"
	Apply(t, s, store.Edit{After: version(host, "a", "1")}, store.Edit{After: first})
	withoutSpec := *first
	withoutSpec.Spec = nil
	Apply(t, s, store.Edit{Before: &withoutSpec, After: adopted})
	Apply(t, s, store.Edit{Before: adopted, After: new(*adopted)})
	Apply(t, s, store.Edit{Before: adopted})

	withSpec := func(link *store.Link) *api.Version {
		v := link.Version()
		v.Link = link.Spec
		return v
	}
	id := api.ID(first.ID)
	equal(t, "one link's history", changesIn(t, s, store.HistoryFilter{Link: &first.ID, Specs: true}), []store.Change{
		{Revision: 4, Created: first.CreatedAt, Change: api.Change{ID: id, Before: withSpec(adopted)}},
		{
			Revision: 2,
			Created:  first.CreatedAt,
			Change:   api.Change{ID: id, Before: withSpec(first), After: adopted.Version()},
		},
		{Revision: 1, Change: api.Change{ID: id, After: first.Version()}},
	})
	equal(t, "without specs", changesIn(t, s, store.HistoryFilter{})[0].Before, adopted.Version())
	for want, filter := range map[string]store.HistoryFilter{
		"4 a,2 a,1 a,1 go.example.com/a,": {},
		"1 a,1 go.example.com/a,":         {Revision: 1},
		"2 a,1 a,":                        {Below: 4, Limit: 2},
		"1 go.example.com/a,":             {Revision: 1, After: first.ID},
		"4 a,2 a,":                        {Owner: "other"},
		"1 a,":                            {Scope: store.Scope{""}, Below: 2},
	} {
		got := ""
		for _, c := range changesIn(t, s, filter) {
			got += fmt.Sprintf("%d %s,", c.Revision, c.ID)
		}
		equal(t, fmt.Sprintf("%+v", filter), got, want)
	}
}

func trimming(t *testing.T, db Database) {
	s := db.Open()
	const old = 120
	for i := range old {
		applyNoted(t, s, store.Note{Time: time.Now().Add(-2 * time.Hour)}, store.Edit{After: Link("", fmt.Sprint(i))})
	}
	Apply(t, s, store.Edit{Before: Link("", "0")})
	prune(t, s)
	equal(t, "revisions", len(revisionsIn(t, s, store.RevisionFilter{})), 1)
	changes := changesIn(t, s, store.HistoryFilter{Specs: true})
	if len(changes) != 1 || string(changes[0].Before.Link) != "{}" {
		t.Errorf("got %+v, want the recent deletion with its spec", changes)
	}
	equal(t, "links", len(listIDs(t, s, store.Filter{})), old-1)
}

func answers(t *testing.T, db Database) {
	s := db.Open()
	remember := func(key string, outcome error) {
		err := s.Write(t.Context(), func(tx store.Tx) error {
			equal(t, "the error", tx.Remember(t.Context(), key, []byte("first")), nil)
			return outcome
		})
		equal(t, "the write's error", err, outcome)
	}
	recall := func(key string) (answer []byte) {
		equal(t, "the error", db.Open().Write(t.Context(), func(tx store.Tx) (err error) {
			answer, err = tx.Answer(t.Context(), key)
			return err
		}), nil)
		return answer
	}
	remember("kept", nil)
	remember("failed", errors.New("the job failed"))
	prune(t, s)
	equal(t, "an answer", recall("kept"), []byte("first"))
	equal(t, "that of a failed write", recall("failed"), nil)
	db.Age(store.AnswersKept + time.Minute)
	prune(t, s)
	equal(t, "an old answer", recall("kept"), nil)
}

func marks(t *testing.T, db Database) {
	s := db.Open()
	made := time.Date(2026, 3, 1, 12, 0, 0, 123456000, time.UTC)
	mark := func(domain, slug, owner string) store.Mark {
		return store.Mark{ID: store.ID{Domain: domain, Slug: slug}, Mark: api.Mark{Owner: owner, Author: "ann", Time: made}}
	}
	a, b, c := mark("", "a", "files"), mark(host, "b", "other"), mark(host, "c", "files")
	equal(t, "the error", s.Write(t.Context(), func(tx store.Tx) error {
		return errors.Join(tx.SetMarks(t.Context(), []store.Mark{mark("", "a", "replaced"), mark("", "gone", "files")}),
			tx.SetMarks(t.Context(), []store.Mark{c, b, a}), tx.ClearMarks(t.Context(), []store.ID{{Slug: "gone"}}))
	}), nil)
	prune(t, s)
	list := func(filter store.MarkFilter) []store.Mark {
		return read(t, s, func(view store.Reader) ([]store.Mark, error) { return view.ListMarks(t.Context(), filter) })
	}
	equal(t, "all", list(store.MarkFilter{}), []store.Mark{a, b, c})
	equal(t, "a page", list(store.MarkFilter{After: a.ID, Limit: 1}), []store.Mark{b})
	equal(t, "an owner's in a scope", list(store.MarkFilter{Owner: "files", Scope: store.Scope{host}}), []store.Mark{c})
	equal(t, "by id", read(t, s, func(view store.Reader) (map[store.ID]*api.Mark, error) {
		return view.Marks(t.Context(), []store.ID{b.ID, {Slug: "b"}})
	}), map[store.ID]*api.Mark{b.ID: &b.Mark})
	equal(t, "the head", must(s.Head(t.Context())), 0)
}
