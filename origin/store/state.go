package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"iter"

	"github.com/turnout-edge/turnout/origin/api"
)

// State is what the origin knows of a link's name apart from its content. No edit or deletion changes it.
type State struct {
	ID
	api.Standing
}

// Erasure is all that stays of a link that was erased.
type Erasure struct {
	Domain string
	api.Erasure
	// Revision is the one that erased it, or 0 if that was in another database.
	Revision int64
}

// Hash is what stands for the link in its Erasure.
func (id ID) Hash() string {
	sum := sha256.Sum256([]byte(id.Domain + "\n" + id.Slug))
	return hex.EncodeToString(sum[:16])
}

// EachState is EachLink for states.
func EachState(ctx context.Context, view Reader, scope Scope) iter.Seq2[State, error] {
	return each(func(last State) ([]State, error) {
		return view.ListStates(ctx, Filter{Scope: scope, After: last.ID, Limit: readPage})
	})
}
