package service

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

// longWait is a wait for another write that is worth telling of.
const longWait = 2 * time.Second

// turn lets one write at a time go to the database. The others would only wait
// there, on connections that the POPs need, and could not say for what.
type turn struct {
	taken chan struct{}
	// holder is the write that has the turn, or nil.
	holder atomic.Pointer[write]
}

// inTurn is Store.Write. A write that has to wait says so in the log, and in its reply.
func (s *Service) inTurn(ctx context.Context, job *write, steps func(store.Tx) error) error {
	began := time.Now()
	told := make(chan string, 1)
	telling := time.AfterFunc(longWait, func() {
		obstacle := s.turn.obstacle(job)
		s.Log.Warn("a write is waiting for "+obstacle, "author", job.note.Author)
		told <- obstacle
	})
	defer telling.Stop()
	select {
	case s.turn.taken <- struct{}{}:
	case <-ctx.Done():
		return api.Refusal(api.Unavailable, "the origin is busy with %s, so nothing was stored; try again",
			s.turn.obstacle(job))
	}
	s.turn.holder.Store(job)
	defer func() {
		s.turn.holder.Store(nil)
		<-s.turn.taken
	}()
	return s.Store.Write(ctx, func(tx store.Tx) error {
		if !telling.Stop() {
			waited := time.Since(began).Round(time.Second)
			job.warnings.add(api.Problem{Message: fmt.Sprintf("this write waited %s for %s", waited, <-told)})
		}
		return steps(tx)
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
