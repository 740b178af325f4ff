package console

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/origin/api"
)

// Traffic returns the clicks that people, and not bots, made on a link.
type Traffic func(ctx context.Context, link api.ID) ([]Count, error)

// Count is the clicks that one rule and variant sent to one destination. First and Last are in Unix seconds.
type Count struct {
	Rule    string `json:"rule"`
	Variant string `json:"variant"`
	To      string `json:"to"`
	Status  int    `json:"status"`
	Clicks  int64  `json:"clicks,string"`
	First   int64  `json:"first"`
	Last    int64  `json:"last"`
}

// TrafficInFiles counts the clicks of some click files, once. skipped is the lines that held none.
func TrafficInFiles(paths []string) (traffic Traffic, skipped int, err error) {
	counts := map[api.ID]*[]Count{}
	for _, path := range paths {
		read := 0
		unread, err := clicklog.ReadFile(path, func(e *clicks.Event) {
			read++
			if e.Bot {
				return
			}
			ofLink := counts[api.ID{Domain: e.Domain, Slug: e.Slug}]
			if ofLink == nil {
				ofLink = new([]Count)
				counts[api.ID{Domain: strings.Clone(e.Domain), Slug: strings.Clone(e.Slug)}] = ofLink
			}
			*ofLink = addClick(*ofLink, e)
		})
		if err != nil {
			return nil, 0, err
		}
		if read == 0 && unread.Lines > 0 {
			return nil, 0, fmt.Errorf(
				"%s holds no clicks; a click file has one JSON object a line, as serve writes them", path)
		}
		skipped += unread.Lines
	}
	return func(_ context.Context, link api.ID) ([]Count, error) {
		return *cmp.Or(counts[link], new([]Count)), nil
	}, skipped, nil
}

func addClick(counts []Count, e *clicks.Event) []Count {
	at := e.Time.Unix()
	i := slices.IndexFunc(counts, func(c Count) bool {
		return c.Rule == e.Rule && c.Variant == e.Variant && c.To == e.To && c.Status == e.Status
	})
	if i < 0 {
		return append(counts, Count{
			Rule: strings.Clone(e.Rule), Variant: strings.Clone(e.Variant), To: strings.Clone(e.To),
			Status: e.Status, Clicks: 1, First: at, Last: at,
		})
	}
	counts[i].Clicks++
	counts[i].First = min(counts[i].First, at)
	counts[i].Last = max(counts[i].Last, at)
	return counts
}

// TrafficInClickHouse asks for a link's clicks each time that the page shows it.
func TrafficInClickHouse(db *clickhouse.Client) Traffic {
	return func(ctx context.Context, link api.ID) (counts []Count, err error) {
		sql := "SELECT `rule`, `variant`, `to`, `status`, toString(count()) AS clicks," +
			" min(toUInt32(`time`)) AS `first`, max(toUInt32(`time`)) AS `last`" +
			" FROM " + db.Table(clickhouse.Clicks) + " FINAL" +
			" WHERE slug = " + clickhouse.Quote(link.Slug) + " AND `domain` = " + clickhouse.Quote(link.Domain) +
			" AND bot = 0 GROUP BY `rule`, `variant`, `to`, `status`"
		err = clickhouse.Select(ctx, db, sql, func(c Count) { counts = append(counts, c) })
		return counts, err
	}
}
