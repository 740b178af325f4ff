//go:build linux

package fleet

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func (s oneServer) awaitClicks(t *testing.T, count int) {
	t.Helper()
	servers.Eventually(t, fmt.Sprint(count, " clicks"), func() bool {
		return strings.Contains(s.API("GET", "/v1/stats?include_bots=true", "").Body, fmt.Sprintf(`"total": %d,`, count))
	})
}

func TestEveryPOPsClicksCountOnceThroughKills(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	s.Put("app", to("/app"))
	follower := s.RunPOP("--clicks", "origin")
	visit := func(pop *servers.POP) {
		for range 100 {
			wantRedirect(t, pop, "/app", "/app", asBrowser)
		}
	}
	visit(s.pop)
	s.awaitClicks(t, 100)
	visit(follower)
	s.pop.Kill()
	visit(follower)
	if code := follower.Stop(syscall.SIGINT); code != 0 {
		t.Errorf("the POP exited with %d", code)
	}
	s.pop.Start()
	follower.Start()
	s.awaitClicks(t, 300)
	wantStatus(t, s.API("GET", "/v1/links/app", ""), 200, `"clicks":300`)
}

func TestFilesAndEachStoreGiveTheSameStats(t *testing.T) {
	t.Parallel()
	events, orders := fakeclicks.Campaign(400)
	var lines clicks.Batch
	for _, e := range events {
		lines = append(lines, fakeclicks.Line(e)...)
	}
	folder := t.TempDir()
	file, sales := filepath.Join(folder, "clicks.jsonl"), filepath.Join(folder, "orders.csv")
	if err := errors.Join(os.WriteFile(file, lines, 0o600), os.WriteFile(sales, []byte(orders), 0o600)); err != nil {
		t.Fatal(err)
	}
	unused := links(t, "links: {never: /a}")
	compare := func(t *testing.T, store string) {
		s := runOneServer(t, "--click-db", store)
		for range 2 {
			wantText(t, wantExit(t, s.Fleet, 0, "ingest", file), fmt.Sprint("sent ", len(events)))
		}
		for _, flags := range [][]string{
			{}, {"--json", "--include-bots"}, {"--csv", "--by", "country,os", "--limit", "2"}, {"--conversions", sales},
			{"--link", events[0].Slug, "--timezone", "Asia/Tokyo", "--json"}, {"--unused", unused},
		} {
			want := wantExit(t, s.Fleet, 0, append([]string{"stats", file}, flags...)...)
			if got := wantExit(t, s.Fleet, 0, append([]string{"stats", "--origin", s.URL}, flags...)...); got != want {
				t.Errorf("%v: the origin says\n%s\nand the file\n%s", flags, got, want)
			}
		}
		first := url.PathEscape(events[0].Slug) + "/erase?domain=" + events[0].Domain
		wantStatus(t, s.API("POST", "/v1/links/"+first, ""), 200)
		wantExit(t, s.Fleet, 0, "ingest", file)
		s.awaitClicks(t, len(slices.DeleteFunc(slices.Clone(events), func(e clicks.Event) bool {
			return e.Slug == events[0].Slug && e.Domain == events[0].Domain
		})))
		s.Put("a", to("/a"))
		s.Put("b", to("/b"))
		wantRedirect(t, s.pop, "/b", "/b", asBrowser)
		servers.Eventually(t, "the click", func() bool {
			return strings.Contains(s.API("GET", "/v1/links?sort=clicks&limit=1", "").Body, `"clicks":1`)
		})
	}
	t.Run("SQLite", func(t *testing.T) { compare(t, "sqlite:store.db") })
	t.Run("ClickHouse", func(t *testing.T) { compare(t, servers.RunClickHouse(t).URL) })
}

func TestTheFirstStartWithAStoreTakesInTheClickFiles(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	s.stop(t)
	if err := os.WriteFile(s.file("clicks.jsonl"), fakeclicks.Lines(0, 500), 0o600); err != nil {
		t.Fatal(err)
	}
	servers.GiveToOwnerOf(t, s.folder, s.file("clicks.jsonl"))
	for range 2 {
		s.pop.Start()
		s.awaitClicks(t, 500)
		s.stop(t)
	}
}

func TestAfterAnEraseNoFileHasTheText(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	const link = `{"slug":"zq-slug","to":"https://example.com/zq-first","title":"zq-title","aliases":["zq-alias"],"max_visits":99}`
	wantStatus(t, s.API("POST", "/v1/links?message=zq-message", link, "Idempotency-Key: k"), 201)
	for i := range 50 { // pages split and move
		s.Put(fmt.Sprint("other-", i), to("/"+strings.Repeat("x", 500)))
		wantRedirect(t, s.pop, fmt.Sprint("/other-", i), "/"+strings.Repeat("x", 500), asBrowser)
		wantRedirect(
			t,
			s.pop,
			"/zq-alias?utm_source=zq-source",
			"https://example.com/zq-first?utm_source=zq-source",
			asBrowser,
		)
	}
	s.Put("zq-slug", to("https://example.com/zq-second"))
	s.awaitClicks(t, 100)
	wantRedirect(t, s.pop, "/zq-slug", "https://example.com/zq-second", asBrowser) // this click is late
	wantText(t, wantExit(t, s.Fleet, 0, "erase", "zq-slug"), "Erased zq-slug")
	s.stop(t)
	err := filepath.WalkDir(s.folder, func(path string, entry fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("zq-")) {
			at := bytes.Index(data, []byte("zq-"))
			t.Errorf("%s has %q", entry.Name(), data[at:min(len(data), at+20)])
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	s.pop.Start()
	s.awaitClicks(t, 50)
	wantStatus(t, servers.Get(s.pop.URL+"/zq-slug"), 404)
}
