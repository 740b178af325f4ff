//go:build unix

package postgres

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/storetest"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
)

func openURL(t *testing.T, url string) *Store {
	t.Helper()
	s, err := Open(t.Context(), url, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func epochOf(t *testing.T, s *Store) string {
	t.Helper()
	return must(s.GetLink(t.Context(), origin.Key{})).Epoch
}

func queryText(db *servers.Postgres, sql string) string {
	return strings.TrimSpace(db.Tool("psql", sql, "--no-align", "--tuples-only"))
}

func TestMigratingKeepsTheEpochAndIgnoresALeakedLock(t *testing.T) {
	db := servers.RunPostgres(t)
	db.Tool("psql", string(must(os.ReadFile("testdata/schema-1.sql"))), "--quiet", "--set", "ON_ERROR_STOP=1")
	before := queryText(db, "SELECT epoch FROM turnout_head")
	// The first release leaves this lock on a pooler's connection.
	leaked := must(pgx.Connect(t.Context(), db.URL()))
	defer leaked.Close(t.Context())
	must(leaked.Exec(t.Context(), "SELECT pg_advisory_lock($1)", 0x7475726e6f7574))

	if after := epochOf(t, openURL(t, db.URL())); after != before {
		t.Errorf("the epoch went from %q to %q", before, after)
	}
}

func TestBehindPgBouncer(t *testing.T) {
	db := servers.RunPostgres(t)
	bouncer := servers.RunPgBouncer(t, db)
	for i, settings := range []string{"", "?default_query_exec_mode=exec", "?default_query_exec_mode=simple_protocol"} {
		s := openURL(t, bouncer.URL()+settings)
		if held := queryText(db, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"); held != "0" {
			t.Fatalf("%s advisory locks outlive the migration", held)
		}
		link := storetest.Link("", fmt.Sprint("link-", i))
		storetest.Apply(t, s, store.Edit{After: link})
		var readers errgroup.Group
		for range 8 {
			readers.Go(func() error { return readRepeatedly(t, s, link.ID) })
		}
		if err := readers.Wait(); err != nil {
			t.Errorf("with %q: %v", settings, err)
		}
	}
}

func readRepeatedly(t *testing.T, s *Store, id store.ID) error {
	for range 15 {
		var found map[store.ID]*store.Link
		err := s.Read(t.Context(), func(view store.Reader) (err error) {
			found, err = view.Links(t.Context(), []store.ID{id}, true)
			return err
		})
		if err != nil || len(found) != 1 {
			return fmt.Errorf("%d links: %w", len(found), err)
		}
		if found, err := s.GetLink(t.Context(), origin.Key{Slug: id.Slug}); err != nil || len(found.Links) != 1 {
			return fmt.Errorf("a lookup of %d links: %w", len(found.Links), err)
		}
		if _, err := s.Changes(t.Context(), origin.Poll{Process: "p", POP: "fra"}); err != nil {
			return err
		}
	}
	return nil
}

func TestAStandby(t *testing.T) {
	primary := servers.RunPostgres(t)
	before := epochOf(t, openURL(t, primary.URL()))
	standby := primary.RunStandby()

	_, err := Open(t.Context(), standby.URL(), slog.New(slog.DiscardHandler))
	if err == nil || !strings.Contains(err.Error(), "needs the primary") {
		t.Errorf("a standby alone gave %v", err)
	}
	s := openURL(t, "postgres://turnout@"+standby.Addr+","+primary.Addr+"/postgres")
	storetest.Apply(t, s, store.Edit{After: storetest.Link("", "a")})

	// A pooler can turn to a standby while its clients stay connected.
	conn := must(pgx.Connect(t.Context(), standby.URL()))
	defer conn.Close(t.Context())
	if _, err := readHead(t.Context(), conn); err == nil || !strings.Contains(err.Error(), "needs the primary") {
		t.Errorf("a query on a standby gave %v", err)
	}

	primary.Kill()
	standby.Exec("SELECT pg_promote()")
	servers.Eventually(t, "the origin to follow the failover", func() bool {
		_, err := s.Head(t.Context())
		return err == nil
	})
	if epochOf(t, openURL(t, standby.URL())) == before {
		t.Error("a failover kept the epoch")
	}
}

func TestADatabaseThatHidesItsLog(t *testing.T) {
	db := servers.RunPostgres(t)
	db.Exec(`CREATE ROLE tenant LOGIN; GRANT ALL ON SCHEMA public TO tenant;
		REVOKE EXECUTE ON FUNCTION pg_walfile_name FROM PUBLIC`)
	url := "postgres://tenant@" + db.Addr + "/postgres"
	s := openURL(t, url)
	before := epochOf(t, s)
	storetest.Apply(t, s, store.Edit{After: storetest.Link("", "a")})
	if epochOf(t, openURL(t, url)) != before {
		t.Error("the epoch changed for no reason")
	}
}

func TestHeadFailsWhenLookupsDo(t *testing.T) {
	db := servers.RunPostgres(t)
	s := openURL(t, db.URL())
	db.Exec("ALTER TABLE turnout_names RENAME TO mislaid")
	if _, err := s.Head(t.Context()); err == nil {
		t.Error("Head works, so the origin would stay ready")
	}
}
