package sqlitefile

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/internal/base/diskroom"
)

// With secure_delete, SQLite overwrites what is deleted. But older copies remain in its log, and may remain
// in the unused parts of pages. Only rewriting the file removes those, and writes wait while that goes on.

// NoteErasure is the statement with which a transaction asks for Scrub. The note outlasts a crash.
const NoteErasure = "CREATE TABLE IF NOT EXISTS turnout_unscrubbed (unused INTEGER)"

const (
	// quickBytes is the size of a file that is rewritten in well under a second.
	quickBytes = 32 << 20
	// readersWait is how long emptying the log waits for a long read, which holds up all writes.
	// Closing the database empties it too.
	readersWait = 500 * time.Millisecond
)

// Scrub removes what is left of erased rows, if any were noted. Unless it is thorough, it does not rewrite a large file.
// The statements of first run before the file is rewritten.
func Scrub(ctx context.Context, writer *sql.DB, thorough bool, first ...string) error {
	var noted bool
	var size int64
	var path string
	err := writer.QueryRowContext(ctx, `
		SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'turnout_unscrubbed'), page_count * page_size, file
		FROM pragma_page_count, pragma_page_size, pragma_database_list WHERE name = 'main'`).Scan(&noted, &size, &path)
	if err != nil || !noted {
		return err
	}
	if thorough || size <= quickBytes {
		if diskroom.Check(path, 2*size) != nil { // for a copy, and the log
			return fmt.Errorf("there is no room on the disk to rewrite %s without what was erased", path)
		}
		statements := append(first, "VACUUM", "DROP TABLE IF EXISTS turnout_unscrubbed")
		if _, err := writer.ExecContext(ctx, strings.Join(statements, "; ")); err != nil {
			return fmt.Errorf("rewriting the file without what was erased: %w", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, readersWait)
	defer cancel()
	_, _ = writer.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)") // see readersWait
	return nil
}
