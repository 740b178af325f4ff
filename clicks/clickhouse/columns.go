package clickhouse

import (
	"context"
	"fmt"
	"slices"
)

// EventColumns are those that Select can decode into a clicks.Event as they are.
const EventColumns = "id, pop, `domain`, slug, `rule`, `variant`, `to`, `status`, country, device, os, browser," +
	" `language`, referrer, utm_source, utm_medium, utm_campaign, ip, ua_hash, tags, in_app, `path`"

// Column is one that the table of clicks gained after it was made.
type Column struct {
	Name, Type string
	// Empty is the SQL for what a click stored before then has in it.
	Empty string
}

// addedColumns are no versions of the schema, since an insert names its columns.
var addedColumns = []Column{
	{"tags", "Array(String)", "emptyArrayString()"},
	{"in_app", "String", "''"},
	{"path", "String", "''"},
}

// MissingColumns returns those that no ingester has added yet.
func MissingColumns(ctx context.Context, db *Client) ([]Column, error) {
	missing := slices.Clone(addedColumns)
	query := fmt.Sprintf("SELECT name FROM system.columns WHERE database = %s AND `table` = '%s'", Quote(db.Database),
		Clicks)
	err := Select(ctx, db, query, func(row struct{ Name string }) {
		missing = slices.DeleteFunc(missing, func(c Column) bool { return c.Name == row.Name })
	})
	return missing, err
}

// addColumns asks what is missing, since old servers have no IF NOT EXISTS for a column.
func addColumns(ctx context.Context, db *Client) error {
	missing, err := MissingColumns(ctx, db)
	if err != nil {
		return err
	}
	for _, column := range missing {
		err := db.Exec(ctx, "ALTER TABLE "+db.Table(Clicks)+" ADD COLUMN `"+column.Name+"` "+column.Type)
		if err != nil {
			return fmt.Errorf("adding the column %s, which takes ALTER ADD COLUMN on the table clicks: %w", column.Name, err)
		}
	}
	return nil
}
