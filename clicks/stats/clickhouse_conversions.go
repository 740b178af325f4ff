package stats

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickhouse"
)

const (
	// idBytes is how much of a query, which may have 256 KiB, is ids.
	idBytes = 200 << 10
	// maxID is well past the length of any click's id.
	maxID = 1 << 10
)

// storedClick is a row of the table. The fields beside Event are those that it stores in another form.
type storedClick struct {
	clicks.Event
	Moment                                int64
	IsBot, IsRepeat, IsHosting, Anonymous int
}

// findConversions fetches the clicks that the conversions file names. It applies no filter, to tell
// an id that is unknown from one whose click is left out.
func (s *stored) findConversions(ctx context.Context) error {
	if s.query.Conversions == nil {
		return nil
	}
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(s.query.Conversions.ByID)),
		func(id string) bool { return len(id) > maxID })
	for len(ids) > 0 {
		n := 0
		for size := 0; n < len(ids) && size < idBytes; n++ {
			size += len(clickhouse.Quote(ids[n])) + len(", ")
		}
		sql := s.selectSQL + clickhouse.EventColumns + ", toUInt32(`time`) AS Moment, bot AS IsBot, is_repeat AS IsRepeat," +
			" is_hosting AS IsHosting, is_anonymous AS Anonymous FROM " + s.db.Table(
			clickhouse.Clicks,
		) +
			" FINAL WHERE id IN (" + quoteAll(
			ids[:n],
		) + ")" + s.inDomainsSQL()
		if err := clickhouse.Select(ctx, s.db, sql, s.addStoredClick); err != nil {
			return err
		}
		ids = ids[n:]
	}
	return nil
}

func (s *stored) addStoredClick(row storedClick) {
	row.Time = time.Unix(row.Moment, 0)
	row.Bot = row.IsBot != 0
	s.addConversion(&click{
		Event:     &row.Event,
		visitor:   visitorOf(&row.Event),
		repeat:    row.IsRepeat != 0,
		hosting:   row.IsHosting != 0,
		anonymous: row.Anonymous != 0,
	})
}
