package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
	"github.com/turnout-edge/turnout/internal/testkit/storetest"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newPath has characters that mean something in a URL.
func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "my links #1 %41 é.db") }

func openStore(t *testing.T, path string) *Store {
	s := must(Open(t.Context(), sqlitefile.Scheme+path, slog.New(slog.DiscardHandler)))
	t.Cleanup(s.Close)
	return s
}

func add(t *testing.T, s *Store, slug string) {
	t.Helper()
	storetest.Apply(t, s, store.Edit{After: storetest.Link("", slug)})
}

func TestStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Database {
		path := newPath(t)
		return storetest.Database{
			Open: func() store.Store { return openStore(t, path) },
			Age: func(by time.Duration) {
				s := openStore(t, path)
				must(s.writer.Exec("UPDATE turnout_changes SET deleted_at = deleted_at - ?", by.Microseconds()))
				must(s.writer.Exec("UPDATE turnout_answers SET made_at = made_at - ?", by.Microseconds()))
				must(s.processes.Exec("UPDATE turnout_processes SET seen_at = seen_at - ?", by.Microseconds()))
			},
			LimitReplay: func(s store.Store, changes int) { s.(*Store).MaxReplay = changes },
		}
	})
}

func TestCommitsWaitForTheDisk(t *testing.T) {
	s := openStore(t, newPath(t))
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2"} {
		if got := must(scanValue[string](s.writer.QueryRow("PRAGMA " + pragma))); got != want {
			t.Errorf("%s is %s, want %s", pragma, got, want)
		}
	}
}

// The copy reaches the POP's revision again with other links, so only the epoch can tell them apart.
func TestACopyThatIsPutBackStartsANewEpoch(t *testing.T) {
	path := newPath(t)
	s := openStore(t, path)
	add(t, s, "kept")
	s.Close()
	saved := must(os.ReadFile(path))

	s = openStore(t, path)
	add(t, s, "lost")
	before := storetest.Follow(t, s, "", 0)
	s.Close()
	if err := os.WriteFile(path, saved, 0o600); err != nil {
		t.Fatal(err)
	}

	s = openStore(t, path)
	add(t, s, "new")
	after := storetest.Follow(t, s, before.Epoch, before.Head)
	if after.Head != before.Head || after.Epoch == before.Epoch || len(after.Changes) != 2 {
		t.Errorf("after %+v came %+v, want the whole feed in a new epoch", before, after)
	}
}

func TestAFullDiskFailsOnlyTheWrite(t *testing.T) {
	s := openStore(t, newPath(t))
	add(t, s, "before")
	large := storetest.Link("", "large")
	large.Spec = fmt.Appendf(nil, `{"title": %q}`, strings.Repeat("x", 1<<20))
	must(s.writer.Exec("PRAGMA max_page_count = 64"))
	err := s.Write(t.Context(), func(tx store.Tx) error {
		edits := []store.Edit{{After: storetest.Link("", "small")}, {After: large}}
		return tx.Apply(t.Context(), store.Note{}, slices.Chunk(edits, 1))
	})
	if !errors.Is(err, store.ErrDisk) {
		t.Fatalf("got %v, want %v", err, store.ErrDisk)
	}
	if page := storetest.Follow(t, s, "", 0); page.Head != 1 || len(page.Changes) != 1 {
		t.Errorf("the failed write left %+v", page)
	}
	must(s.writer.Exec("PRAGMA max_page_count = 100000"))
	storetest.Apply(t, s, store.Edit{After: large})
	if got := must(s.GetLink(t.Context(), origin.Key{Slug: "large"})); got.AsOf != 2 || len(got.Links) != 1 {
		t.Errorf("with room again, got %d links at revision %d", len(got.Links), got.AsOf)
	}
}

func TestWhatIsNotADatabaseIsRefusedAndUnchanged(t *testing.T) {
	folder := t.TempDir()
	links := filepath.Join(folder, "links.yaml")
	const text = "links:\n  docs: https://example.com/docs\n"
	if err := os.WriteFile(links, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"":                            "write sqlite:PATH",
		":memory:":                    "names a file",
		folder + "/a.db?cache=shared": "takes no options",
		folder:                        "it is a folder",
		folder + "/missing/a.db":      "missing",
		links:                         "not a database",
	} {
		_, err := Open(t.Context(), sqlitefile.Scheme+path, slog.New(slog.DiscardHandler))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("sqlite:%s gave %v, want %q", path, err, want)
		}
	}
	if got := string(must(os.ReadFile(links))); got != text {
		t.Errorf("the file now holds %q", got)
	}
}

func TestAReleasedDatabaseOpensWithItsMarks(t *testing.T) {
	path := newPath(t)
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	db := must(sql.Open("sqlite", sqlitefile.DataSource(path, "")))
	must(db.Exec(string(must(os.ReadFile("testdata/schema-1.sql")))))
	db.Close()
	storetest.CheckReleased(t, openStore(t, path))
	if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("a copy that anyone could read still has the mode %o", mode)
	}
}

func TestWaitingForAnotherProcessIsToldOf(t *testing.T) {
	path := newPath(t)
	first, second := openStore(t, path), openStore(t, path)
	_ = first.Write(t.Context(), func(store.Tx) error {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if err := second.Write(ctx, func(store.Tx) error { return nil }); !errors.Is(err, store.ErrBusy) {
			t.Errorf("got %v, want %v", err, store.ErrBusy)
		}
		return nil
	})
}

// cancelOnWrite ends a context at the first line of a log.
type cancelOnWrite context.CancelCauseFunc

func (c cancelOnWrite) Write(line []byte) (int, error) {
	c(errors.New(string(line)))
	return len(line), nil
}

func TestAStartOnALockedFileSaysSo(t *testing.T) {
	t.Parallel()
	path := newPath(t)
	openStore(t, path).Close()
	locker := must(sql.Open("sqlite", sqlitefile.DataSource(path, "_txlock=exclusive")))
	defer locker.Close()
	defer must(locker.Begin()).Rollback() //nolint:errcheck // it only held the lock
	ctx, cancel := context.WithCancelCause(t.Context())
	_, err := Open(ctx, sqlitefile.Scheme+path, slog.New(slog.NewTextHandler(cancelOnWrite(cancel), nil)))
	if logged := fmt.Sprint(
		context.Cause(ctx),
	); err == nil ||
		!strings.Contains(logged, "another process has it locked") {
		t.Errorf("got %v, after the log said %q", err, logged)
	}
}
