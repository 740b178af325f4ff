package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// shortestSilence keeps a short timeout, meant for the POPs, from cutting off a healthy origin.
const shortestSilence = 2 * time.Second

// watch cancels a request once the origin has been silent for the client's
// Silence. A large write may rightly get no answer for minutes, so the origin
// counts as silent only if it does not answer a small request beside it either.
func (c *Client) watch(ctx context.Context, cancel context.CancelCauseFunc) {
	silence := max(c.silence, shortestSilence)
	pause := min(silence/4, time.Second)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if c.isSilent(ctx, silence-pause) {
			cancel(fmt.Errorf("it has not answered for %s", silence))
			return
		}
	}
}

// isSilent is false for a refused connection: an origin that is stopping still finishes its requests.
func (c *Client) isSilent(ctx context.Context, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if response, err := c.do(ctx, http.MethodGet, "/v1/status", nil); err == nil {
		_ = response.Body.Close() // only its arrival matters
	}
	return errors.Is(ctx.Err(), context.DeadlineExceeded)
}
