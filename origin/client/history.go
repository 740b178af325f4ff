package client

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/turnout-edge/turnout/origin/api"
)

const historyPage = 500

// Revisions returns the newest revisions, or all of them if limit is 0. With a
// link, they are those that changed it. more says that limit left some out.
// author is "" for anybody.
func (c *Client) Revisions(
	ctx context.Context, link *api.ID, author string, limit int,
) (found []api.Revision, more bool, err error) {
	query := url.Values{}
	if author != "" {
		query.Set("author", author)
	}
	if link != nil {
		query.Set("slug", link.Slug)
		query.Set("domain", link.Domain)
		query.Set("pattern", strconv.FormatBool(link.IsPattern()))
	}
	for {
		size := historyPage
		if limit > 0 {
			size = min(size, limit-len(found))
		}
		query.Set("limit", strconv.Itoa(size))
		page, err := send[api.History](ctx, c, get("/v1/revisions", query))
		found = append(found, page.Revisions...)
		if err != nil || page.Next == "" || limit > 0 && len(found) >= limit {
			return found, page.Next != "", err
		}
		query.Set("cursor", page.Next)
	}
}

func rollback(r api.Rollback, path string, body io.Reader) request {
	query := writeQuery(r.Write)
	if r.Specs {
		query.Set("specs", "true")
	}
	return request{http.MethodPost, path + "?" + query.Encode(), body, bulkTimeout}
}

// Revert undoes a revision.
func (c *Client) Revert(ctx context.Context, revision int64, settings api.Rollback) (api.Written, error) {
	return send[api.Written](ctx, c, rollback(settings, fmt.Sprintf("/v1/revisions/%d/revert", revision), nil))
}

// Restore makes the origin hold exactly what a backup holds.
func (c *Client) Restore(ctx context.Context, backup []byte, settings api.Rollback) (api.Written, error) {
	return send[api.Written](ctx, c, rollback(settings, "/v1/restore", bytes.NewReader(backup)))
}

// Backup hands read the lines of a backup. The filter is the query of GET /v1/backup.
func (c *Client) Backup(ctx context.Context, filter url.Values, read func(io.Reader) error) error {
	r := get("/v1/backup", filter)
	r.timeout = bulkTimeout
	return c.stream(ctx, r, read)
}
