package client

import (
	"context"

	"github.com/turnout-edge/turnout/origin/api"
)

// Head returns the origin's newest revision.
func (c *Client) Head(ctx context.Context) (int64, error) {
	status, err := send[api.Status](ctx, c, get("/v1/status", nil))
	return status.Revision, err
}
