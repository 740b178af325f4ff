package stats

import (
	"context"

	"github.com/turnout-edge/turnout/clicks/clickhouse"
)

// Source answers queries from some store of clicks.
type Source func(context.Context, *Query) (*Report, error)

// Files is the Source of some click files.
func Files(paths []string) Source {
	return func(_ context.Context, q *Query) (*Report, error) { return fromFiles(paths, q) }
}

// ClickHouse is the Source of the table that ingest fills.
func ClickHouse(db *clickhouse.Client) Source {
	return func(ctx context.Context, q *Query) (*Report, error) { return fromClickHouse(ctx, db, q) }
}
