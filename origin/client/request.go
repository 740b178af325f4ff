package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
)

// request is one call of the HTTP API.
type request struct {
	method, path string
	body         io.Reader
	timeout      time.Duration
}

// send returns the JSON answer to a request, or an *api.Error if the origin refuses.
func send[T any](ctx context.Context, c *Client, r request) (answer T, err error) {
	err = c.stream(ctx, r, func(body io.Reader) error { return json.NewDecoder(body).Decode(&answer) })
	return answer, err
}

// stream hands the body of the answer to read.
func (c *Client) stream(ctx context.Context, r request, read func(io.Reader) error) error {
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go c.watch(watched, cancel)
	ctx, release := context.WithTimeout(watched, r.timeout)
	defer release()
	response, err := c.do(ctx, r.method, r.path, r.body)
	if err != nil {
		return fmt.Errorf("the origin cannot be reached: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return read(response.Body)
	}
	refused := &api.Error{Status: response.StatusCode}
	if json.NewDecoder(response.Body).Decode(refused) != nil || refused.Message == "" {
		refused.Message = fmt.Sprintf("%s answered %s; is it an origin's --listen address?", c.base, response.Status)
	}
	return refused
}

func (c *Client) do(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if body != nil {
		request.Header.Set("Expect", "100-continue") // so that a refusal is not lost behind the upload
	}
	return c.api.Do(request)
}
