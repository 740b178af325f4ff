//go:build unix

package clickhouse

import (
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func TestTextStaysText(t *testing.T) {
	servers.EachClickHouse(t, testTextStaysText)
}

func testTextStaysText(t *testing.T, server *servers.ClickHouse) {
	db, err := New(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range fakeclicks.Hostile {
		var got string
		if err := Select(t.Context(), db, "SELECT "+Quote(want)+" AS Same",
			func(row struct{ Same string }) { got = row.Same }); err != nil ||
			got != want {
			t.Errorf("%q came back as %q, error %v", want, got, err)
		}
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	server, nobody := servers.RunClickHouse(t), servers.Addr(t)
	for url, want := range map[string]string{
		"http://default:hunter2@" + server.Addr:         "answered 401",
		"http://" + server.Addr + "/?password=hunter2":  "answered 401",
		"http://" + nobody + "?user=u&password=hunter2": "cannot reach ClickHouse",
		"clickhouse://u:hunter2@" + nobody:              "HTTP port",
		"http://u:hunter2/x@" + nobody:                  "percent-encoded",
		"http://u:hunter2@" + nobody + "/a`b":           "database's name",
	} {
		db, err := New(url)
		if err == nil {
			err = db.Exec(t.Context(), "SELECT 1")
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") ||
			Denied(err) != (want == "answered 401") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestMissingRightsAreDeniedWhateverTheStatus(t *testing.T) {
	servers.EachClickHouse(t, func(t *testing.T, server *servers.ClickHouse) {
		db := connect(t, server, "?readonly=1")
		if err := db.Exec(t.Context(), "SELECT nonsense"); err == nil || Denied(err) {
			t.Errorf("a faulty query: %v", err)
		}
		// The current engine's front ignores the URL, but has one session. The old server refuses this.
		_ = db.Exec(t.Context(), "SET readonly = 1")
		if err := Migrate(t.Context(), db); !Denied(err) {
			t.Errorf("a user who may only read: %v", err)
		}
	})
	const noGrant = "Code: 497. DB::Exception: turnout: Not enough privileges. (ACCESS_DENIED)"
	if !Denied(&Error{Status: 500, Message: noGrant}) {
		t.Error("a missing grant is taken for an outage")
	}
}
