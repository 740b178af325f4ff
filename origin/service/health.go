package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

// Degraded says what needs an operator's attention, or returns "".
func (s *Service) Degraded() string {
	if err := s.Store.Intact(); err != nil {
		return err.Error()
	}
	return s.Tokens.Degraded()
}

// Readiness reports whether the database answers. POPs can still read from a degraded origin.
func (s *Service) Readiness() (string, bool) {
	ctx, cancel := context.WithTimeout(s.life, 2*time.Second)
	defer cancel()
	revision, err := s.Store.Head(ctx)
	if err != nil {
		return "the database is unavailable", false
	}
	if fault := s.Degraded(); fault != "" {
		return "degraded: " + fault, true
	}
	return fmt.Sprintf("ready at revision %d", revision), true
}

// Refusal returns what to tell the caller of an operation's error. It logs a failure
// of the database, and gives no details of it.
func (s *Service) Refusal(err error) *api.Error {
	if refused, ok := errors.AsType[*api.Error](err); ok {
		return refused
	}
	if !errors.Is(err, context.Canceled) && !errors.Is(err, store.ErrBusy) {
		s.failureLog.Do(func() { s.Log.Error("the database failed", "error", err) })
	}
	for _, plain := range []error{store.ErrDisk, store.ErrBusy, store.ErrGone} {
		if errors.Is(err, plain) {
			return api.Refusal(api.Unavailable, "%v", plain)
		}
	}
	return api.Refusal(api.Unavailable, "the origin's database is unavailable")
}
