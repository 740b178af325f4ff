package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Column is one that the table of clicks gained after its first release.
type Column struct {
	Name, Type string
	// Empty is the SQL for what a click stored before then has in it.
	Empty string
}

// addedColumns are no versions of the schema. An ingester refuses a version that it does not know, but it
// names the columns that it inserts. So an older one can run, and restart, beside one that has added these.
var addedColumns = []Column{
	{"tags", "Array(String)", "emptyArrayString()"},
	{"in_app", "String", "''"},
	{"path", "String", "''"},
}

// ErrCannotAddColumns says that the tables take clicks, but not their newer fields.
var ErrCannotAddColumns = errors.New("clicks are stored without their tags, in_app and path; " +
	"grant ALTER ADD COLUMN on the table clicks, and restart")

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
		if Denied(err) {
			db.lacksColumns.Store(true)
			return ErrCannotAddColumns
		} else if err != nil {
			return fmt.Errorf("adding the column %s: %w", column.Name, err)
		}
	}
	db.lacksColumns.Store(false)
	return nil
}
