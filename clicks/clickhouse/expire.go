package clickhouse

import (
	"context"
	"fmt"
	"time"
)

// Expire deletes the UTC days that ended by cutoff, and returns how many of the
// tables' partitions that was. It uses no TTL, which old servers lack. It asks the
// tables for their days, because current servers show system.parts only with a grant.
func Expire(ctx context.Context, db *Client, cutoff time.Time) (dropped int, err error) {
	midnight := max(cutoff.Unix(), 0) / secondsPerDay * secondsPerDay
	for _, table := range []string{db.Table(Clicks), db.Table(rejected)} {
		var days []string
		query := fmt.Sprintf("SELECT DISTINCT toString(toYYYYMMDD(time)) AS Day FROM %s WHERE time < toDateTime(%d)",
			table, midnight)
		if err := Select(ctx, db, query, func(row struct{ Day string }) { days = append(days, row.Day) }); err != nil {
			return dropped, err
		}
		for _, day := range days {
			if err := db.Exec(ctx, "ALTER TABLE "+table+" DROP PARTITION ID "+Quote(day)); err != nil {
				return dropped, err
			}
			dropped++
		}
	}
	return dropped, nil
}
