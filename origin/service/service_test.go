package service

import (
	"context"
	"io"
	"log/slog"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/sqlite"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

// The operations are tested in depth through httpapi. These tests call them as a Go program does.

func newService(t *testing.T) *Service {
	log := slog.New(slog.DiscardHandler)
	database, err := sqlite.Open(t.Context(), "sqlite:"+filepath.Join(t.TempDir(), "turnout.db"), log)
	if err != nil {
		t.Fatal(err)
	}
	s := New(Options{Store: database, Compiler: stdvars.Compiler(), Log: log, Metrics: prometheus.NewRegistry()})
	t.Cleanup(func() {
		s.Close(context.Background())
		database.Close()
	})
	return s
}

var (
	writer  = Caller{Name: "writer", Access: tokens.Write}
	someRef = Ref{ID: api.ID{Domain: "a.test", Slug: "a"}}
	link    = api.Link{Spec: []byte(`{"to":"https://example.com/"}`)}
)

func errorOf[T any](_ T, err error) error { return err }

func noLines[T any](func(T, error) bool) {}

func writes(ctx context.Context, s *Service, caller Caller) map[string]error {
	return map[string]error{
		"Create":      errorOf(s.Create(ctx, caller, "a.test", link, Edit{})),
		"Put":         errorOf(s.Put(ctx, caller, someRef, link, Edit{})),
		"Patch":       errorOf(s.Patch(ctx, caller, someRef, link, Edit{})),
		"Delete":      errorOf(s.Delete(ctx, caller, someRef, Edit{})),
		"Warm":        errorOf(s.Warm(ctx, caller, someRef, Edit{})),
		"Purge":       errorOf(s.Purge(ctx, caller, someRef, Edit{})),
		"Block":       errorOf(s.Block(ctx, caller, someRef, Edit{})),
		"Unblock":     errorOf(s.Unblock(ctx, caller, someRef, Edit{})),
		"Erase":       errorOf(s.Erase(ctx, caller, someRef, Edit{})),
		"Visit":       errorOf(s.Visit(ctx, caller, store.ID(someRef.ID), true)),
		"StoreClicks": errorOf(s.StoreClicks(ctx, caller, nil)),
		"Apply":       errorOf(s.Apply(ctx, caller, api.Batch{Owner: "files"}, noLines)),
		"Revert":      errorOf(s.Revert(ctx, caller, 1, api.Rollback{})),
		"Restore":     errorOf(s.Restore(ctx, caller, noLines, api.Rollback{})),
	}
}

func reads(ctx context.Context, s *Service, caller Caller) map[string]error {
	_, _, getErr := s.Get(ctx, caller, someRef)
	_, _, planErr := s.Plan(ctx, caller, &api.PlanRequest{Owner: "files"}, noLines)
	return map[string]error{
		"Get":         getErr,
		"Plan":        planErr,
		"List":        errorOf(s.List(ctx, caller, Search{}, Page{})),
		"Revisions":   errorOf(s.Revisions(ctx, caller, nil, "", Page{})),
		"Status":      errorOf(s.Status(ctx, caller, nil, time.Time{})),
		"CacheStatus": errorOf(s.CacheStatus(ctx, caller, someRef)),
		"Backup":      s.Backup(ctx, caller, nil, io.Discard),
		"Lookup":      errorOf(s.Lookup(ctx, caller, origin.Key{})),
		"Poll":        errorOf(s.Poll(ctx, caller, origin.Poll{}, origin.Abilities{})),
	}
}

func TestEachOperationChecksItsCallerItself(t *testing.T) {
	ctx, s := t.Context(), newService(t)
	if _, err := s.Put(ctx, writer, someRef, link, Edit{}); err != nil {
		t.Fatal(err)
	}
	reader := Caller{Name: "reader", Access: tokens.Read}
	for _, refused := range []map[string]error{writes(ctx, s, reader), writes(ctx, s, Caller{}), reads(ctx, s, Caller{})} {
		for name, err := range refused {
			if err == nil || s.Refusal(err).Status != api.Forbidden {
				t.Errorf("%s: got %v, want it forbidden", name, err)
			}
		}
	}
	for name, err := range reads(ctx, s, reader) {
		if err != nil {
			t.Errorf("%s is refused to a reader: %v", name, err)
		}
	}
}

func TestARepeatedCreateGetsTheSameLinkAndDigest(t *testing.T) {
	s := newService(t)
	wanted := api.Link{
		Spec: []byte(`{"to":"https://example.com/?a&b","rules":[{"when":"bot","status":403}],"tags":["x"]}`),
	}
	var answers []*Saved
	for range 2 {
		saved, err := s.Create(t.Context(), writer, "a.test", wanted, Edit{IdempotencyKey: "k"})
		if err != nil {
			t.Fatal(err)
		}
		answers = append(answers, saved)
	}
	if !reflect.DeepEqual(answers[0], answers[1]) {
		t.Errorf("got %+v, and then %+v", answers[0], answers[1])
	}
}
