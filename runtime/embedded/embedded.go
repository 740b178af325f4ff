// Package embedded joins the two halves of serve --api. The command knows how to run an
// origin, and the fleet plugin how to cache one. The server's context carries the first
// to the second, so that the public API of plugins need not know of it.
package embedded

import (
	"context"
	"time"

	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/runtime"
)

// Settings are the flags of the fleet plugin that the origin needs too.
type Settings struct {
	Token, Redis, RedisCA string
	L2TTL                 time.Duration
}

// Origin is an origin that runs in this process.
type Origin struct {
	*service.Local
	// Stop finishes the API's requests, and closes the database.
	Stop func() error
}

// Start starts an origin.
type Start func(context.Context, *runtime.Host, Settings) (Origin, error)

type startKey struct{}

// With returns a context that asks for an embedded origin.
func With(ctx context.Context, start Start) context.Context {
	return context.WithValue(ctx, startKey{}, start)
}

// From returns what With was given, or nil.
func From(ctx context.Context) Start {
	start, _ := ctx.Value(startKey{}).(Start)
	return start
}
