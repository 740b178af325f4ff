package storetest

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

func newLinks(count int) []store.Edit {
	edits := make([]store.Edit, count)
	for i := range edits {
		edits[i].After = Link("", fmt.Sprint(i))
	}
	return edits
}

func prune(t *testing.T, s store.Store) {
	t.Helper()
	if err := s.Prune(t.Context(), time.Hour); err != nil {
		t.Fatal(err)
	}
}

func concurrentOrigins(t *testing.T, db Database) {
	const origins, each = 4, 25
	var writers sync.WaitGroup
	for o := range origins {
		writers.Go(func() {
			s := db.Open()
			for i := range each {
				Apply(t, s, store.Edit{After: Link("", fmt.Sprint(o, "-", i))})
			}
		})
	}
	reader := db.Open()
	seen := map[origin.Key]bool{}
	var page origin.Page
	for page.Head < origins*each && !t.Failed() {
		page = Follow(t, reader, page.Epoch, page.Head)
		for _, change := range page.Changes {
			seen[change.Key] = true
		}
	}
	writers.Wait()
	equal(t, "keys in the feed", len(seen), origins*each)
}

func feed(t *testing.T, db Database) {
	s := db.Open()
	epoch := Follow(t, s, "", 0).Epoch

	hosted := Link(host, "Mixed")
	key := origin.Key{Domain: host, Slug: "mixed"}
	threePages := append(newLinks(2*store.PageSize+1), store.Edit{After: hosted, Warm: true})
	Apply(t, s, threePages...)
	page := Follow(t, s, epoch, 0)
	equal(t, "changes", len(page.Changes), len(threePages))
	equal(t, "domains", page.Domains, []string{host})
	equal(t, "keys to load", page.Warm, []origin.Key{key})

	Apply(t, s, store.Edit{Before: hosted})
	prune(t, s)
	page = Follow(t, s, epoch, 1)
	equal(t, "a recent deletion", page.Changes, []origin.Change{{Key: key, Revision: 2, Deleted: true}})
	if !page.HasDomains || len(page.Domains) > 0 {
		t.Errorf("deleting a domain's last link gave %+v", page)
	}

	db.Age(store.DeletionsKept + time.Hour)
	prune(t, s)
	page = Follow(t, s, epoch, 1)
	if len(page.Changes) != 0 || page.Base != 2 {
		t.Errorf("a process behind a pruned deletion got %+v, want base 2", page)
	}
}

func replayLimit(t *testing.T, db Database) {
	s := db.Open()
	db.LimitReplay(s, 100)
	Apply(t, s, newLinks(101)...)
	page := Follow(t, s, "", 0)
	equal(t, "changes", len(page.Changes), 0)
	equal(t, "the base", page.Base, 1)
	equal(t, "whole", page.Whole, false)
}

func newEpoch(t *testing.T, db Database) {
	s := db.Open()
	Apply(t, s, newLinks(1)...)
	epoch := Follow(t, s, "", 0).Epoch
	equal(t, "the epoch at another origin", Follow(t, db.Open(), epoch, 1).Epoch, epoch)
	page := Follow(t, s, epoch, 2)
	if page.Epoch == epoch || len(page.Changes) != 1 {
		t.Errorf("got %+v, want the whole feed in an epoch other than %s", page, epoch)
	}
}

func processes(t *testing.T, db Database) {
	s := db.Open()
	Apply(t, s, newLinks(1)...)
	listed := func() (all []string) {
		for _, p := range must(s.Processes(t.Context())) {
			all = append(all, fmt.Sprint(p.POP, " ", p.ID, " at ", p.Revision))
		}
		return all
	}
	report := func(poll origin.Poll, abilities string) {
		equal(t, "the error", s.Report(t.Context(), poll, abilities), nil)
	}
	report(origin.Poll{Process: "a", POP: "iad", Epoch: "old", Cursor: 7}, "")
	report(origin.Poll{Process: "b", POP: "fra"}, "to")
	report(origin.Poll{Process: "b", POP: "fra", Epoch: Follow(t, s, "", 0).Epoch, Cursor: 1}, "to rules")
	equal(t, "abilities", must(s.Processes(t.Context()))[0].Abilities, "to rules")
	equal(t, "both", listed(), []string{"fra b at 1", "iad a at 0"})
	report(origin.Poll{Process: "a", Leaving: true}, "")

	db.Age(store.ReachableFor + time.Second)
	prune(t, s)
	equal(t, "after one has left", listed(), []string{"fra b at 1"})
	for _, p := range must(s.Processes(t.Context())) {
		equal(t, "a silent process is reachable", p.Reachable(), false)
	}
	db.Age(store.ProcessesKept)
	prune(t, s)
	equal(t, "after a long silence", listed(), nil)
}
