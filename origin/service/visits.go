package service

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
)

// limitOf returns the max_visits of a stored spec, or nil.
func limitOf(spec []byte) *int64 {
	var link struct {
		MaxVisits *int64 `json:"max_visits"`
	}
	if bytes.Contains(spec, []byte(`"max_visits"`)) {
		_ = json.Unmarshal(spec, &link) // it was checked when it was stored
	}
	return link.MaxVisits
}

// Visit reports whether a link has a visit left and, with spend, takes it. The limit is the
// stored link's, since the POP's copy may be a moment behind.
func (s *Service) Visit(ctx context.Context, caller Caller, id store.ID, spend bool) (granted bool, err error) {
	if err := caller.RequirePOP(); err != nil {
		return false, err
	}
	if err := caller.Require(tokens.POP); err != nil {
		return false, err
	}
	if !store.ValidText(id.Domain + id.Slug) {
		return false, nil
	}
	link, err := s.read(ctx, id)
	switch {
	case err != nil || link == nil || link.Blocked:
		return false, err
	case link.VisitsLeft == nil:
		return true, nil
	case *link.VisitsLeft == 0 || !spend:
		return *link.VisitsLeft > 0, nil
	}
	return s.Store.SpendVisit(ctx, id, *limitOf(link.Spec))
}
