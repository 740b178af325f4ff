//go:build unix

package postgres

import (
	"fmt"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/storetest"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openStore(t *testing.T, db *servers.Postgres) *Store {
	s := must(Open(t.Context(), db.URL(), slog.New(slog.DiscardHandler)))
	t.Cleanup(s.Close)
	return s
}

func TestStore(t *testing.T) {
	db := servers.RunPostgres(t)
	storetest.Run(t, func(t *testing.T) storetest.Database {
		db.Exec("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
		return storetest.Database{
			Open: func() store.Store { return openStore(t, db) },
			Age: func(by time.Duration) {
				db.Exec(fmt.Sprintf(`UPDATE turnout_changes SET deleted_at = deleted_at - interval '%[1]f seconds';
					UPDATE turnout_answers SET made_at = made_at - interval '%[1]f seconds';
					UPDATE turnout_processes SET seen_at = seen_at - interval '%[1]f seconds'`, by.Seconds()))
			},
			LimitReplay: func(s store.Store, changes int) { s.(*Store).MaxReplay = changes },
		}
	})
}

// Each file in testdata is the dump of a database that a release has written.
func TestEveryReleasedDatabaseOpens(t *testing.T) {
	for _, dump := range must(os.ReadDir("testdata")) {
		db := servers.RunPostgres(t)
		db.Tool("psql", string(must(os.ReadFile("testdata/"+dump.Name()))), "--quiet", "--set", "ON_ERROR_STOP=1")
		s := openStore(t, db)
		snapshot := must(s.GetLink(t.Context(), origin.Key{Domain: "go.example.com", Slug: "get"}))
		if len(snapshot.Links) != 1 || snapshot.Links[0].Slug != "App" || len(storetest.Follow(t, s, "", 0).Domains) != 1 {
			t.Fatalf("%s: got %+v", dump.Name(), snapshot)
		}
		if _, err := snapshot.Links[0].Compile(stdvars.Compiler(), "go.example.com"); err != nil {
			t.Errorf("%s: %v", dump.Name(), err)
		}
		if dump.Name() == "schema-3.sql" {
			storetest.CheckReleased(t, s)
		}
		storetest.Apply(t, s, store.Edit{After: storetest.Link("", "newer")})
	}
}
