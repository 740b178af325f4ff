//go:build unix

package httpapi_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/httpapi"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/sqlite"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

var (
	manyLinks  = flag.Int("links", 1_000_000, "how many links BenchmarkBackend searches")
	manyClicks = flag.Int("clicks", 10_000_000, "how many clicks BenchmarkBackend stores")
)

// backend is an origin on SQLite, and beside it a plain SQLite file that is just as safe on disk.
type backend struct {
	*testing.B
	service *service.Service
	handler http.Handler
	plain   *sql.DB
}

func newBackend(b *testing.B) backend {
	folder, log := b.TempDir(), slog.New(slog.DiscardHandler)
	database := must(sqlite.Open(b.Context(), "sqlite:"+filepath.Join(folder, "turnout.db"), log))
	store := must(clickstore.Open(b.Context(), "sqlite:"+filepath.Join(folder, "clicks.db")))
	s := service.New(service.Options{
		Store:    database,
		Clicks:   store,
		Compiler: stdvars.Compiler(),
		Token:    token,
		Log:      log,
		Metrics:  prometheus.NewRegistry(),
	})
	plain := must(sql.Open("sqlite", filepath.Join(folder, "plain.db")+"?_journal_mode=WAL&_synchronous=FULL"))
	plain.SetMaxOpenConns(1)
	must(plain.Exec(`CREATE TABLE links (slug TEXT PRIMARY KEY, spec TEXT) WITHOUT ROWID;
		CREATE TABLE clicks (slug TEXT, id TEXT, country TEXT, line BLOB, PRIMARY KEY (slug, id)) WITHOUT ROWID`))
	b.Cleanup(func() {
		s.Close(context.Background())
		database.Close()
		_ = errors.Join(store.Close(), plain.Close())
	})
	return backend{b, s, httpapi.New(s), plain}
}

func (o backend) send(method, path, body string) string {
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	response := httptest.NewRecorder()
	if o.handler.ServeHTTP(response, request); response.Code >= 300 {
		panic(response.Body.String())
	}
	return response.Body.String()
}

// insert adds rows to the plain file in one transaction.
func (o backend) insert(statement string, count int, row func(i int) []any) {
	tx := must(o.plain.Begin())
	prepared := must(tx.Prepare(statement)) //nolint:sqlclosecheck // closed with tx
	for i := range count {
		must(prepared.Exec(row(i)...))
	}
	must(0, tx.Commit())
}

func timed(job func()) time.Duration {
	began := time.Now()
	job()
	return time.Since(began)
}

// rates runs both jobs by turns, and reports how many items a second each did.
func (o backend) rates(name string, rounds, items int, turnout, plain func(round int) time.Duration) {
	var ours, theirs time.Duration
	for round := range rounds {
		ours += turnout(round)
		theirs += plain(round)
	}
	total := float64(rounds * items)
	fmt.Printf("%-40s %8.0f/s   plain %8.0f/s\n", name, total/ours.Seconds(), total/theirs.Seconds())
}

// times reports the median time of a request, and of a query of the plain file.
func (o backend) times(path, query string) {
	var ours, theirs []time.Duration
	for range 5 {
		ours = append(ours, timed(func() { o.send("GET", path, "") }))
		theirs = append(
			theirs,
			timed(func() { must(0, o.plain.QueryRow("SELECT count(*) FROM ("+query+")").Scan(new(int))) }),
		)
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	fmt.Printf("%-40s %10.1f ms   plain %8.1f ms\n", path, ours[2].Seconds()*1000, theirs[2].Seconds()*1000)
}

func orderLink(i int) string {
	return fmt.Sprintf(`{"to":"https://shop.example.com/orders/%d","title":"Order %[1]d","tags":["t%d"]}`, i, i%100)
}

const addLink = "INSERT INTO links VALUES (lower(hex(randomblob(8))), ?)"

func (o backend) makeInBatches(first, end int) {
	link := func(round, i int) string { return orderLink(first + round*api.MaxBatch + i) }
	o.rates(
		fmt.Sprint("links in batches, to ", end),
		(end-first)/api.MaxBatch,
		api.MaxBatch,
		func(round int) time.Duration {
			body := listOf(api.MaxBatch, func(i int) string { return link(round, i) })
			return timed(func() { o.send("POST", "/v1/links?domain=a.test", body) })
		},
		func(round int) time.Duration {
			return timed(func() {
				o.insert(addLink, api.MaxBatch, func(i int) []any { return []any{link(round, i)} })
			})
		},
	)
}

func (o backend) makeSingly() {
	const callers, each = 32, 30
	byAll := func(job func(i int)) func(int) time.Duration {
		return func(int) time.Duration {
			return timed(func() {
				var all sync.WaitGroup
				for range callers {
					all.Go(func() {
						for i := range each {
							job(i)
						}
					})
				}
				all.Wait()
			})
		}
	}
	o.rates("links singly, by 32 callers", 5, callers*each,
		byAll(func(i int) { o.send("POST", "/v1/links?domain=a.test", orderLink(i)) }),
		byAll(func(i int) { must(o.plain.Exec(addLink, orderLink(i))) }))
}

// storeClicks gives the first link a hundredth of them, and spreads the others as visitors do, by Zipf's law.
func (o backend) storeClicks(slugs []string) {
	const batch = 5000
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 1, uint64(len(slugs)-2))
	events := make([]clicks.Event, batch)
	lines := make([][]byte, batch)
	o.rates(fmt.Sprint("clicks, to ", *manyClicks), *manyClicks/batch, batch, func(round int) time.Duration {
		for i := range events {
			events[i] = fakeclicks.Event(round*batch + i)
			events[i].Domain, events[i].Slug = "a.test", slugs[1+zipf.Uint64()]
			if i%100 == round%100 {
				events[i].Slug = slugs[0]
			}
			lines[i] = fakeclicks.Line(events[i])
		}
		all := bytes.Join(lines, nil)
		return timed(func() { must(o.service.StoreClicks(o.Context(), service.Caller{Access: tokens.POP}, all)) })
	}, func(int) time.Duration {
		return timed(func() {
			o.insert("INSERT OR IGNORE INTO clicks VALUES (?, ?, ?, ?)", batch,
				func(i int) []any { return []any{events[i].Slug, events[i].ID, events[i].Country, events[i].To} })
		})
	})
}

// BenchmarkBackend runs on one core, and prints each figure beside plain SQLite doing the least that the job needs.
func BenchmarkBackend(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	o := newBackend(b)
	o.makeInBatches(0, *manyLinks/10)
	o.makeSingly()
	o.makeInBatches(*manyLinks/10, *manyLinks)
	o.makeSingly()
	var slugs []string
	for cursor := ""; len(slugs) < min(*manyLinks, 20_000); {
		var page api.List
		must(0, json.Unmarshal([]byte(o.send("GET", "/v1/links?limit=1000&cursor="+cursor, "")), &page))
		for _, link := range page.Links {
			slugs = append(slugs, link.Slug)
		}
		cursor = page.Next
	}
	o.storeClicks(slugs)
	for _, text := range []string{"orders/12345", "example", "absent", "q7"} {
		o.times("/v1/links?q="+text, "SELECT spec FROM links WHERE spec LIKE '%"+text+"%' LIMIT 100")
	}
	const page = "SELECT spec FROM links LIMIT 100"
	for _, query := range []string{"tag=t7", "sort=newest", "sort=clicks", "sort=clicks&tag=t7"} {
		o.times("/v1/links?"+query, page)
	}
	o.times("/v1/stats?link="+slugs[0], "SELECT count(*) FROM clicks WHERE slug = '"+slugs[0]+"' GROUP BY country")
}
