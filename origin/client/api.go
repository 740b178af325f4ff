package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
)

const (
	requestTimeout = 40 * time.Second
	planTimeout    = 2 * time.Minute
	bulkTimeout    = 15 * time.Minute
	listPage       = "2000"
)

func writeQuery(w api.Write) url.Values {
	query := url.Values{
		"dry_run": {strconv.FormatBool(w.DryRun)}, "force": {strconv.FormatBool(w.Force)}, "message": {w.Message},
	}
	if w.MaxDeletes != nil {
		query.Set("max_deletes", strconv.Itoa(*w.MaxDeletes))
	}
	return query
}

// Plan asks what it would take to store some links.
func (c *Client) Plan(ctx context.Context, wanted api.PlanRequest) (api.Plan, error) {
	body, err := json.Marshal(wanted)
	if err != nil {
		return api.Plan{}, err
	}
	return send[api.Plan](ctx, c, request{http.MethodPost, "/v1/plan", bytes.NewReader(body), planTimeout})
}

// Apply commits the operations as one revision, or none of them. The origin
// checks them as they are sent, so reading the sequence is a measure of progress.
func (c *Client) Apply(ctx context.Context, batch api.Batch, operations iter.Seq[api.Operation]) (api.Written, error) {
	body, pipe := io.Pipe()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		buffered := bufio.NewWriterSize(pipe, 64<<10)
		lines := json.NewEncoder(buffered)
		for operation := range operations {
			if err := lines.Encode(operation); err != nil {
				pipe.CloseWithError(err)
				return
			}
		}
		pipe.CloseWithError(buffered.Flush())
	}()
	query := writeQuery(batch.Write)
	query.Set("owner", batch.Owner)
	query.Set("adopt", strconv.FormatBool(batch.Adopt))
	if batch.Overwrite {
		query.Set("overwrite", "true")
	}
	if batch.Base != nil {
		query.Set("base", strconv.FormatInt(*batch.Base, 10))
	}
	if batch.Verbatim {
		query.Set("verbatim", "true")
	}
	written, err := send[api.Written](ctx, c, request{http.MethodPost, "/v1/apply?" + query.Encode(), body, bulkTimeout})
	_ = body.Close() // it never fails
	<-sent
	return written, err
}

// Status says which POPs have applied a revision.
func (c *Client) Status(ctx context.Context, revision int64) (api.Status, error) {
	return send[api.Status](ctx, c, get("/v1/status", url.Values{"revision": {strconv.FormatInt(revision, 10)}}))
}

// Links yields every link that the filter, the query of GET /v1/links, selects.
// It holds one page at a time, and ends after the first error.
func (c *Client) Links(ctx context.Context, filter url.Values) iter.Seq2[api.Link, error] {
	return func(yield func(api.Link, error) bool) {
		filter.Set("limit", listPage)
		for {
			page, err := send[api.List](ctx, c, get("/v1/links", filter))
			if err != nil {
				yield(api.Link{}, err)
				return
			}
			for _, link := range page.Links {
				if !yield(link, nil) {
					return
				}
			}
			if page.Next == "" {
				return
			}
			filter.Set("cursor", page.Next)
		}
	}
}

func get(path string, query url.Values) request {
	return request{http.MethodGet, path + "?" + query.Encode(), nil, requestTimeout}
}

// Head returns the origin's newest revision.
func (c *Client) Head(ctx context.Context) (int64, error) {
	status, err := send[api.Status](ctx, c, get("/v1/status", nil))
	return status.Revision, err
}

// TakeDown blocks, unblocks or erases a link, as kind says.
func (c *Client) TakeDown(ctx context.Context, kind api.Kind, link api.ID, settings api.Write) (api.Written, error) {
	query := writeQuery(settings)
	query.Set("domain", link.Domain)
	query.Set("pattern", strconv.FormatBool(link.IsPattern()))
	method, action := http.MethodPost, kind
	if kind == api.KindUnblock {
		method, action = http.MethodDelete, api.KindBlock
	}
	path := fmt.Sprintf("/v1/links/%s/%s?%s", url.PathEscape(link.Slug), action, query.Encode())
	return send[api.Written](ctx, c, request{method, path, nil, bulkTimeout})
}
