package storetest

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

const host = "go.example.com"

func linkReadsBack(t *testing.T, db Database) {
	link := Link(host, "Größe", "size", "taille")
	link.Spec = []byte(`{"to":  "https://example.com/é", "prewarm": true}`)
	link.Digest = "digest"
	link.Prewarm = true
	link.EditedBy = "support"
	link.UpdatedAt = time.Date(2026, 3, 1, 12, 0, 0, 123456000, time.UTC)
	link.CreatedAt = link.UpdatedAt.Add(-time.Hour)
	Apply(t, db.Open(), store.Edit{After: link})
	equal(t, "the revision set by Apply", link.Revision, 1)

	s := db.Open()
	for _, specs := range []bool{true, false} {
		found := read(t, s, func(view store.Reader) (map[store.ID]*store.Link, error) {
			return view.Links(t.Context(), []store.ID{link.ID, {Slug: link.Slug}}, specs)
		})
		got := found[link.ID]
		if got == nil || len(found) != 1 {
			t.Fatalf("found %v, want only %v", found, link.ID)
		}
		got.UpdatedAt = got.UpdatedAt.UTC()
		got.CreatedAt = got.CreatedAt.UTC()
		want := *link
		if !specs {
			want.Spec = nil
		}
		equal(t, "the link", *got, want)
	}
	equal(t, "keys that a new process loads", len(Follow(t, s, "", 0).Warm), 3)
}

func lists(t *testing.T, db Database) {
	s := db.Open()
	upper := Link("", "Z")
	lower := Link("", "a")
	hosted := Link(host, "A")
	lower.Owner = "other"
	Apply(t, s, store.Edit{After: hosted}, store.Edit{After: lower}, store.Edit{After: upper})
	list := func(filter store.Filter) []store.ID { return listIDs(t, s, filter) }
	equal(t, "all", list(store.Filter{}), []store.ID{upper.ID, lower.ID, hosted.ID})
	equal(t, "a page", list(store.Filter{After: upper.ID, Limit: 1}), []store.ID{lower.ID})
	equal(t, "without a domain", list(store.Filter{Scope: store.Scope{""}, Limit: 9}), []store.ID{upper.ID, lower.ID})
	equal(t, "by owner", list(store.Filter{Owner: new("other"), Limit: 9}), []store.ID{lower.ID})
	equal(t, "in a scope", list(store.Filter{Scope: store.Scope{host, "other.test"}}), []store.ID{hosted.ID})
	both := store.Scope{host, ""}
	equal(t, "a page across a scope's domains", list(store.Filter{Scope: both, After: upper.ID, Limit: 2}),
		[]store.ID{lower.ID, hosted.ID})
	equal(t, "past a scope's end", list(store.Filter{Scope: both, After: hosted.ID}), nil)
	equal(t, "in an empty scope", list(store.Filter{Scope: store.Scope{}}), nil)
	count := func(scope store.Scope) int {
		return read(t, s, func(view store.Reader) (int, error) { return view.Count(t.Context(), "test", scope) })
	}
	equal(t, "an owner's count, in all and in a scope", []int{count(nil), count(store.Scope{host})}, []int{2, 1})
	equal(t, "a spec", listLinks(t, s, store.Filter{Specs: true})[0].Spec, upper.Spec)
	equal(t, "no spec", listLinks(t, s, store.Filter{})[0].Spec, nil)
}

func listLinks(t *testing.T, s store.Store, filter store.Filter) []store.Link {
	return read(t, s, func(view store.Reader) ([]store.Link, error) { return view.List(t.Context(), filter) })
}

func listIDs(t *testing.T, s store.Store, filter store.Filter) (ids []store.ID) {
	for _, link := range listLinks(t, s, filter) {
		ids = append(ids, link.ID)
	}
	return ids
}

func listsByTests(t *testing.T, db Database) {
	s := db.Open()
	tested := func(slug string, request rules.TestRequest) store.ID {
		link := Link("", slug)
		link.Tests = store.TestsOf(&rules.Spec{Tests: []rules.Test{{Request: request}}})
		Apply(t, s, store.Edit{After: link})
		return link.ID
	}
	Apply(t, s, store.Edit{After: Link("", "untested")})
	byHost := tested("a", rules.TestRequest{Host: host, IP: "192.0.2.1"})
	byPath := tested("b", rules.TestRequest{Path: "/x", IP: "192.0.2.1"})
	plain := tested("c", rules.TestRequest{IP: "192.0.2.1"})
	equal(t, "any tests", listIDs(t, s, store.Filter{Tests: store.AnyTests}), []store.ID{byHost, byPath, plain})
	equal(t, "routed tests", listIDs(t, s, store.Filter{Tests: store.RoutedTests}), []store.ID{byHost, byPath})
}

func readsAreSnapshots(t *testing.T, db Database) {
	s := db.Open()
	first := Link("", "first")
	Apply(t, s, store.Edit{After: first})
	links := read(t, s, func(view store.Reader) ([]store.Link, error) {
		Apply(t, s, store.Edit{Before: first}, store.Edit{After: Link("", "second")})
		key := origin.Key{Slug: "first"}
		equal(t, "the revision", view.Head().Revision, 1)
		equal(t, "links under the key", len(must(view.Snapshots(t.Context(), []origin.Key{key}))[key].Links), 1)
		return view.List(t.Context(), store.Filter{})
	})
	if len(links) != 1 || links[0].ID != first.ID {
		t.Errorf("got %v, want only the first link", links)
	}
}

func keys(t *testing.T, db Database) {
	s := db.Open()
	key := origin.Key{Slug: "app"}
	slugs := func() (slugs []string) {
		snapshot := must(s.GetLink(t.Context(), key))
		equal(t, "the snapshot's revision", snapshot.AsOf, must(s.Head(t.Context())))
		for _, link := range snapshot.Links {
			slugs = append(slugs, link.Slug)
		}
		return slugs
	}
	equal(t, "the last change of an unknown key", must(s.LastChange(t.Context(), key)), 0)
	bySlug := Link("", "App")
	byAlias := Link("", "get", "APP", "app")
	Apply(t, s, store.Edit{After: bySlug}, store.Edit{After: byAlias}, store.Edit{After: Link(host, "app")})
	equal(t, "by slug and by alias", slugs(), []string{"App", "get"})
	Apply(t, s, store.Edit{Before: byAlias, After: Link("", "get")})
	equal(t, "without the aliases", slugs(), []string{"App"})
	Apply(t, s, store.Edit{Before: bySlug})
	Apply(t, s, store.Edit{After: Link("", "unrelated")})
	equal(t, "deleted", slugs(), nil)
	equal(t, "the last change of a deleted key", must(s.LastChange(t.Context(), key)), 3)
}

func clashes(t *testing.T, db Database) {
	s := db.Open()
	first := Link(host, "first", "shared")
	second := Link(host, "second", "shared")
	Apply(t, s, store.Edit{After: first})
	clash, _ := errors.AsType[store.ClashError](tryApply(t, s, store.Edit{After: second}))
	equal(t, "the clash", clash, store.ClashError{Domain: host, Name: "shared", Slug: "second", Other: "first"})

	// One revision may hand a name over, whatever the order of its edits.
	Apply(t, s, store.Edit{After: second}, store.Edit{Before: first, After: Link(host, "first")})
	equal(t, "the head", must(s.Head(t.Context())), 2)
}

func batches(t *testing.T, db Database) {
	s := db.Open()
	epoch := Follow(t, s, "", 0).Epoch
	giver := Link(host, "giver", "shared")
	Apply(t, s, store.Edit{After: giver})
	// Each edit is a batch, and the name is taken before it is given up.
	applyNoted(t, s, store.Note{Time: time.Now()},
		store.Edit{After: Link(host, "taker", "shared"), Warm: true}, store.Edit{Before: giver})
	db.Age(store.DeletionsKept + time.Hour)
	prune(t, s)
	equal(t, "the keys that exist and are to be loaded", Follow(t, s, epoch, 1).Warm,
		[]origin.Key{{Domain: host, Slug: "shared"}, {Domain: host, Slug: "taker"}})
	equal(t, "the counts", revisionsIn(t, s, store.RevisionFilter{})[0].Counts,
		map[string]api.Counts{host: {Added: 1, Deleted: 1}})
}

// CheckReleased checks a database that a release filled with the links of testdata, before there were marks.
func CheckReleased(t *testing.T, s store.Store) {
	var marked []string
	for _, mark := range read(t, s, func(view store.Reader) ([]store.Mark, error) {
		return view.ListMarks(t.Context(), store.MarkFilter{Owner: "files"})
	}) {
		marked = append(marked, fmt.Sprint(mark.Slug, " ", mark.Author, " ", mark.Time.Year()))
	}
	equal(t, "the marks", marked,
		[]string{"deleted support 2026", "edited support 2026", "remade support 2026", "reverted support 2026"})
	app, routed := store.ID{Domain: host, Slug: "App"}, store.ID{Domain: host, Slug: "routed"}
	equal(t, "any tests", listIDs(t, s, store.Filter{Tests: store.AnyTests}), []store.ID{app, routed})
	equal(t, "routed tests", listIDs(t, s, store.Filter{Tests: store.RoutedTests}), []store.ID{routed})
	equal(t, "links", len(listIDs(t, s, store.Filter{})), 7)
	equal(t, "revisions", len(revisionsIn(t, s, store.RevisionFilter{})), 13)
	found := read(t, s, func(view store.Reader) ([]store.Link, error) {
		return view.Search(t.Context(), store.Search{Text: "ROUTED", Newest: true})
	})
	if len(found) != 1 || found[0].ID != routed || found[0].CreatedAt.Year() != 2026 {
		t.Errorf("a search found %+v", found)
	}
	Apply(t, s, store.Edit{After: Link("", "new")})
}

func isolation(t *testing.T, db Database) {
	s := db.Open()
	ctx := t.Context()
	link := Link(host, "new")
	key := origin.Key{Domain: host, Slug: "new"}
	unseen := func() {
		equal(t, "the head outside", must(s.Head(ctx)), 0)
		equal(t, "links outside", len(must(s.GetLink(ctx, key)).Links), 0)
		equal(t, "history outside", len(changesIn(t, s, store.HistoryFilter{})), 0)
		equal(t, "revisions outside", len(revisionsIn(t, s, store.RevisionFilter{})), 0)
		page := Follow(t, s, "", 0)
		equal(t, "changes and domains outside", len(page.Changes)+len(page.Domains), 0)
	}
	epoch := Follow(t, s, "", 0).Epoch
	failure := errors.New("the job failed")
	err := s.Write(ctx, func(tx store.Tx) error {
		want := map[origin.Key]origin.Snapshot{
			key: {Epoch: epoch, AsOf: 1, Links: []origin.Stored{{Slug: link.Slug, Spec: link.Spec}}},
		}
		equal(t, "the domain before", must(tx.HasDomain(ctx, host)), false)
		equal(
			t,
			"the error",
			tx.Apply(ctx, store.Note{Time: time.Now()}, slices.Chunk([]store.Edit{{After: link}}, 1)),
			nil,
		)
		equal(t, "snapshots inside", must(tx.Snapshots(ctx, []origin.Key{key})), want)
		equal(t, "links inside", len(must(tx.Links(ctx, []store.ID{link.ID}, false))), 1)
		equal(t, "the domain inside", must(tx.HasDomain(ctx, host)), true)
		equal(t, "the revision inside", tx.Head().Revision, 1)
		unseen()
		equal(t, "a report during the write", s.Report(ctx, origin.Poll{Process: "p"}, ""), nil)
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("Write returned %v, want the job's error", err)
	}
	unseen()
}
