package clickhouse

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// The tables.
const (
	Clicks   = "clicks"
	rejected = "rejected_clicks"
	versions = "schema_versions"
)

// Each file is one statement, and its place in the list is the version that it
// leads to. A released one never changes. Each must be safe to run twice: ingesters
// start side by side, and ClickHouse has no transactions.
//
//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewerSchema says that this release must not write to the tables.
var ErrNewerSchema = errors.New("the tables in ClickHouse belong to a newer Turnout; upgrade this one")

// Migrate makes the database and its tables, or brings them up to date. If they
// are, it only reads.
func Migrate(ctx context.Context, db *Client) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	current, err := Version(ctx, db)
	switch {
	case err != nil:
		return err
	case current > len(files):
		return ErrNewerSchema
	case current == 0:
		if err := prepare(ctx, db); err != nil {
			return err
		}
	}
	for ; current < len(files); current++ {
		statement, err := migrations.ReadFile(files[current])
		if err == nil {
			err = db.Exec(ctx, strings.ReplaceAll(string(statement), "$database", "`"+db.Database+"`"))
		}
		if err == nil {
			err = db.Exec(ctx, fmt.Sprintf("INSERT INTO %s (version) VALUES (%d)", db.Table(versions), current+1))
		}
		if err != nil {
			return fmt.Errorf("migrating to version %d: %w", current+1, err)
		}
	}
	return addColumns(ctx, db)
}

// Version returns that of the tables, or 0 if there are none.
func Version(ctx context.Context, db *Client) (int, error) {
	found, err := number(ctx, db, "count()",
		fmt.Sprintf("system.tables WHERE database = %s AND name = '%s'", Quote(db.Database), versions))
	if err != nil || found == 0 {
		return 0, err
	}
	return number(ctx, db, "max(version)", db.Table(versions))
}

func prepare(ctx context.Context, db *Client) error {
	// A user who was given a database may lack the right even to try making it.
	found, err := number(ctx, db, "count()", "system.databases WHERE name = "+Quote(db.Database))
	if err == nil && found == 0 {
		err = db.Exec(ctx, "CREATE DATABASE IF NOT EXISTS `"+db.Database+"`")
	}
	if err != nil {
		return err
	}
	return db.Exec(ctx, "CREATE TABLE IF NOT EXISTS "+db.Table(versions)+
		" (version UInt32, applied DateTime DEFAULT now()) ENGINE = ReplacingMergeTree() ORDER BY version")
}

func number(ctx context.Context, db *Client, expression, from string) (n int, err error) {
	err = Select(ctx, db, "SELECT toUInt32("+expression+") AS N FROM "+from, func(row struct{ N int }) { n = row.N })
	return n, err
}
