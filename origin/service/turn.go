package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

const (
	// longWait is a wait for another write that is worth telling of.
	longWait = 2 * time.Second
	// groupTimeout bounds a transaction that several callers share, which none of them can cancel.
	groupTimeout = 30 * time.Second
)

// steps is the work of a write within its transaction. It uses the context that it is given.
type steps func(context.Context, store.Tx) error

// turn lets one transaction at a time go to the database. The others would only wait
// there, on connections that the POPs need, and could not say for what.
//
// Edits through the API that wait together share the next transaction, and so one wait for the disk.
type turn struct {
	taken chan struct{}
	// holder is the write that has the turn, or nil.
	holder atomic.Pointer[write]

	mu    sync.Mutex
	edits []*waiter
}

// waiter is a write that waits for its turn.
type waiter struct {
	steps steps
	// result is set before done is closed.
	result error
	done   chan struct{}
}

// inTurn is Store.Write. A write that has to wait says so in the log, and in its reply.
func (s *Service) inTurn(ctx context.Context, job *write, work steps) error {
	began := time.Now()
	told := make(chan string, 1)
	telling := time.AfterFunc(longWait, func() {
		obstacle := s.turn.obstacle(job)
		s.Log.Warn("a write is waiting for "+obstacle, "author", job.note.Author)
		told <- obstacle
	})
	defer telling.Stop()
	self := &waiter{done: make(chan struct{}), steps: func(ctx context.Context, tx store.Tx) error {
		if !telling.Stop() {
			waited := time.Since(began).Round(time.Second)
			job.warnings.add(api.Problem{Message: fmt.Sprintf("this write waited %s for %s", waited, <-told)})
		}
		return work(ctx, tx)
	}}
	shares := job.note.Kind == api.KindEdit
	if shares {
		s.turn.join(self)
	}
	select {
	case s.turn.taken <- struct{}{}:
		group := []*waiter{self}
		if shares {
			runtime.Gosched() // on a busy core, edits that have arrived can only join if they get to run
			group = s.turn.takeEdits(self)
		}
		s.takeTurn(ctx, job, group)
	case <-ctx.Done():
		if !shares || s.turn.leave(self) {
			return api.Refusal(api.Unavailable, "the origin is busy with %s, so nothing was stored; try again",
				s.turn.obstacle(job))
		}
	case <-self.done:
	}
	<-self.done
	return self.result
}

func (t *turn) join(edit *waiter) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.edits = append(t.edits, edit)
}

// leave reports whether an edit was still waiting.
func (t *turn) leave(edit *waiter) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	place := slices.Index(t.edits, edit)
	if place >= 0 {
		t.edits = slices.Delete(t.edits, place, place+1)
	}
	return place >= 0
}

// takeEdits returns all that are waiting, or none if the last turn has seen to this one.
func (t *turn) takeEdits(own *waiter) (group []*waiter) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.Contains(t.edits, own) {
		group, t.edits = t.edits, nil
	}
	return group
}

// takeTurn runs some writes in one transaction, and passes the turn on.
func (s *Service) takeTurn(ctx context.Context, leader *write, group []*waiter) {
	s.turn.holder.Store(leader)
	failure := errors.New("a write has panicked")
	defer func() {
		for _, w := range group {
			w.result = cmp.Or(failure, w.result)
			close(w.done)
		}
		s.turn.holder.Store(nil)
		<-s.turn.taken
	}()
	switch {
	case len(group) == 1:
		failure = s.Store.Write(ctx, func(tx store.Tx) error { return group[0].steps(ctx, tx) })
	case len(group) > 1:
		failure = s.writeTogether(context.WithoutCancel(ctx), group)
	}
}

// writeTogether undoes each write that is refused, and keeps the others. A failure of the database ends them all.
func (s *Service) writeTogether(ctx context.Context, group []*waiter) error {
	bounded, cancel := context.WithTimeout(ctx, groupTimeout)
	defer cancel()
	return s.Store.Write(bounded, func(tx store.Tx) error {
		for _, w := range group {
			err := tx.Try(ctx, func() (bool, error) {
				w.result = w.steps(ctx, tx)
				if _, refused := errors.AsType[*api.Error](w.result); refused || errors.Is(w.result, errDryRun) {
					return false, nil
				}
				return true, w.result
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// obstacle describes what keeps a write waiting. It names no author, who may work on other domains.
func (t *turn) obstacle(waiting *write) string {
	holder := t.holder.Load()
	switch {
	case holder == nil || holder == waiting:
		return "another process that is writing to the database"
	case holder.DryRun:
		return fmt.Sprintf("the dry run of an earlier %s", holder.note.Kind)
	}
	return fmt.Sprintf("an earlier %s", holder.note.Kind)
}
