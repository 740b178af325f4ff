package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/turnout-edge/turnout/clicks/stats"
)

// Stats has the origin count its clicks, and print the result. conversions is a CSV file, or nil.
func (c *Client) Stats(ctx context.Context, r stats.Request, conversions io.Reader) (stats.Printed, error) {
	query := url.Values{
		"link": r.Links, "tag": r.Tags, "by": r.By, "since": {r.Since}, "until": {r.Until}, "timezone": {r.Timezone},
		"interval": {r.Interval}, "format": {r.Format}, "include_bots": {strconv.FormatBool(r.IncludeBots)},
		"conversions": {strconv.FormatBool(conversions != nil)},
	}
	if r.Limit != nil {
		query.Set("limit", strconv.Itoa(*r.Limit))
	}
	if r.RepeatWindow != nil {
		query.Set("repeat_window", r.RepeatWindow.String())
	}
	return send[stats.Printed](ctx, c, request{http.MethodPost, "/v1/stats?" + query.Encode(), conversions, bulkTimeout})
}
