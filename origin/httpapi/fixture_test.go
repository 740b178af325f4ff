//go:build unix

package httpapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/origin/httpapi"
	"github.com/turnout-edge/turnout/origin/postgres"
	"github.com/turnout-edge/turnout/origin/rediscache"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/sqlite"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

const (
	token        = "secret"
	ciToken      = "ci-0123456789abcdef"
	shopToken    = "shop-0123456789abcdef"
	backendToken = "backend-0123456789abcdef"
	tokensFile   = "ci: {token: " + ciToken + ", access: write}\n" +
		"shop: {token: " + shopToken + ", access: write, domains: [shop.test]}\n" +
		"backend: {token: " + backendToken + ", access: write, owner: backend}\n"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until ", what)
		}
	}
}

// testOrigin is a Service in the test's own process, where the race detector sees it.
type testOrigin struct {
	t       *testing.T
	service *service.Service
	handler *httpapi.Handler
	client  *client.Client
	db      *servers.Postgres
	redis   *servers.Redis
	header  http.Header
}

func startOrigin(t *testing.T) testOrigin {
	return startOriginOn(t, servers.RunPostgres(t), servers.RunRedis(t), 0)
}

func startOriginOn(t *testing.T, db *servers.Postgres, redis *servers.Redis, history time.Duration) testOrigin {
	log := logOf(t)
	database := must(postgres.Open(t.Context(), db.URL(), log))
	t.Cleanup(database.Close)
	region := must(rediscache.Open(redis.URL(), nil, time.Minute, log))
	t.Cleanup(func() { _ = region.Close() })
	o := serveOrigin(t, service.Options{Store: database, Regions: []rediscache.Store{region}, History: history})
	o.db, o.redis = db, redis
	return o
}

func logOf(t *testing.T) *slog.Logger {
	return slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
}

func startSQLiteOrigin(t *testing.T) testOrigin {
	database := must(sqlite.Open(t.Context(), "sqlite:"+filepath.Join(t.TempDir(), "turnout.db"), logOf(t)))
	t.Cleanup(database.Close)
	return serveOrigin(t, service.Options{Store: database})
}

// serveOrigin fills in the other options.
func serveOrigin(t *testing.T, options service.Options) testOrigin {
	path := filepath.Join(t.TempDir(), "tokens.yaml")
	if err := os.WriteFile(path, []byte(tokensFile), 0o600); err != nil {
		t.Fatal(err)
	}
	options.Compiler, options.L2TTL, options.Log, options.Metrics = stdvars.Compiler(), time.Hour, logOf(
		t,
	), prometheus.NewRegistry()
	options.Token, options.Tokens = token, must(tokens.Watch(t.Context(), path, options.Log))
	options.Clicks = must(clickstore.Open(t.Context(), "sqlite:"+filepath.Join(t.TempDir(), "clicks.db")))
	t.Cleanup(func() { _ = options.Clicks.Close() })
	s := service.New(options)
	handler := httpapi.New(s)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- handler.Serve(ctx, listener, nil) }()
	c := must(client.New(client.Config{URL: "http://" + listener.Addr().String(), Token: token}))
	t.Cleanup(func() {
		c.Close()
		stop()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return testOrigin{t, s, handler, c, nil, nil, http.Header{}}.as(token)
}

// runOnOneDatabase runs tests one after another, each with an empty origin. Starting PostgreSQL is the slow part.
func runOnOneDatabase(t *testing.T, tests map[string]func(*testing.T, testOrigin)) {
	db, redis := servers.RunPostgres(t), servers.RunRedis(t)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			db.Exec("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
			test(t, startOriginOn(t, db, redis, 0))
		})
	}
}

// runOnEachDatabase runs tests on PostgreSQL and on SQLite.
func runOnEachDatabase(t *testing.T, tests map[string]func(*testing.T, testOrigin)) {
	t.Run("PostgreSQL", func(t *testing.T) { runOnOneDatabase(t, tests) })
	for name, test := range tests {
		t.Run("SQLite/"+name, func(t *testing.T) { test(t, startSQLiteOrigin(t)) })
	}
}

// with returns an origin whose requests have one more header.
func (o testOrigin) with(name, value string) testOrigin {
	o.header = o.header.Clone()
	o.header.Set(name, value)
	return o
}

func (o testOrigin) as(secret string) testOrigin { return o.with("Authorization", "Bearer "+secret) }

// send calls the HTTP API, and fails the test unless the status is one of those wanted.
func (o testOrigin) send(method, path, body string, wanted ...int) *httptest.ResponseRecorder {
	o.t.Helper()
	request := httptest.NewRequestWithContext(o.t.Context(), method, path, strings.NewReader(body))
	request.Header = o.header.Clone()
	response := httptest.NewRecorder()
	o.handler.ServeHTTP(response, request)
	if !slices.Contains(wanted, response.Code) {
		o.t.Errorf("%s %s: got %d %s, want %v", method, path, response.Code, response.Body, wanted)
	}
	return response
}

func decode[T any](response *httptest.ResponseRecorder) (value T) {
	if err := json.Unmarshal(response.Body.Bytes(), &value); err != nil {
		panic(err)
	}
	return value
}

func (o testOrigin) links(query string) []api.Link {
	return decode[api.List](o.send("GET", "/v1/links"+query, "", 200)).Links
}

// state sums up the links that linkTo made.
func (o testOrigin) state() string {
	var links []string
	for _, link := range o.links("") {
		links = append(links, fmt.Sprintf("%s=%d(%s)", link.ID, numberIn(string(link.Spec)), link.Owner))
	}
	return strings.Join(links, " ")
}

func (o testOrigin) history(query string) api.History {
	return decode[api.History](o.send("GET", "/v1/revisions"+query, "", 200))
}

// operation returns a line of an apply that replaces whatever is stored. An empty link deletes.
func (o testOrigin) operation(domain, slug, link string) string {
	stored := o.send("GET", "/v1/links/"+slug+"?domain="+domain, "", 200, 404)
	return string(must(json.Marshal(api.Operation{
		ID: api.ID{
			Domain: domain,
			Slug:   slug,
		},
		Replaces: strings.Trim(stored.Header().Get("ETag"), `"`),
		Link:     []byte(link),
	}))) + "\n"
}
