//go:build unix

package servers

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// The tokens of a Fleet.
const (
	Token     = "test-write-token"
	ReadToken = "test-read-only-token"
	POPToken  = "test-token-for-pops"
)

// Fleet is an origin with its database, to which POPs can be added.
type Fleet struct {
	Binary   string
	Postgres *Postgres
	Origin   *Turnout
	// URL is the origin's.
	URL string

	t     testing.TB
	redis []string
	pops  int
}

// POP is a serve process.
type POP struct {
	*Turnout
	URL string
}

// RunFleet starts PostgreSQL and an origin. redis is a URL, or "" for none.
func RunFleet(t testing.TB, binary, redis string, postgresSettings ...string) *Fleet {
	t.Helper()
	addr := Addr(t)
	f := &Fleet{Binary: binary, Postgres: RunPostgres(t, postgresSettings...), URL: "http://" + addr, t: t}
	if redis != "" {
		f.redis = []string{"--redis", redis}
	}
	f.Origin = f.RunOrigin(addr)
	return f
}

// RunOrigin starts an origin on the fleet's database.
func (f *Fleet) RunOrigin(addr string, args ...string) *Turnout {
	f.t.Helper()
	args = append([]string{
		"origin",
		"--db",
		f.Postgres.URL(),
		"--listen",
		addr,
		"--token",
		Token,
		"--read-token",
		ReadToken,
		"--pop-token",
		POPToken,
	}, args...)
	return RunTurnout(f.t, f.Binary, append(args, f.redis...)...)
}

// RunPOP starts a POP, named pop-1, pop-2 and so on. It records no clicks unless args say so.
func (f *Fleet) RunPOP(args ...string) *POP {
	f.t.Helper()
	f.pops++
	addr := Addr(f.t)
	if !slices.Contains(args, "--clicks") {
		args = append(args, "--clicks", "none")
	}
	args = append(
		[]string{"serve", "--origin", f.URL, "--token", POPToken, "--listen", addr, "--pop", fmt.Sprint("pop-", f.pops)},
		args...)
	return &POP{RunTurnout(f.t, f.Binary, append(args, f.redis...)...), "http://" + addr}
}

// API calls the HTTP API with the write token.
func (f *Fleet) API(method, path, body string, headers ...string) Response {
	return Do(method, f.URL+path, body, append(headers, "Authorization: Bearer "+Token)...)
}

// Put stores a link, and fails the test if the origin refuses it.
func (f *Fleet) Put(slug, body string) {
	f.t.Helper()
	if r := f.API(http.MethodPut, "/v1/links/"+url.PathEscape(slug), body); r.Status != http.StatusOK &&
		r.Status != http.StatusCreated {
		f.t.Fatalf("PUT %s: %d %s", slug, r.Status, r.Body)
	}
}

// Settle waits until every POP has applied the newest revision.
func (f *Fleet) Settle() {
	f.t.Helper()
	Eventually(f.t, "every POP to be current", func() bool {
		var status struct{ Propagated bool }
		return json.Unmarshal([]byte(f.API(http.MethodGet, "/v1/status", "").Body), &status) == nil && status.Propagated
	})
}

// Command runs a turnout command against the origin, and returns its exit code and all its output.
func (f *Fleet) Command(args ...string) (int, string) {
	cmd := exec.CommandContext(f.t.Context(), f.Binary, args...) //nolint:gosec // a test's own arguments
	cmd.Env = append(os.Environ(), "TURNOUT_ORIGIN="+f.URL, "TURNOUT_TOKEN="+Token)
	output, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(output)
}

// Apply applies link files, given by their text, and fails the test unless that works.
func (f *Fleet) Apply(files ...[]byte) {
	f.t.Helper()
	if code, output := f.Command("apply", "--wait", "--timeout", "2m", WriteLinks(f.t, files...)); code != 0 {
		f.t.Fatalf("apply: exit %d\n%s", code, output)
	}
}

// WriteLinks writes link files into a new folder, and returns it.
func WriteLinks(t testing.TB, files ...[]byte) string {
	t.Helper()
	folder := t.TempDir()
	for i, text := range files {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("links-%d.yaml", i)), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// Client returns a Fleet with no servers, for its Command alone.
func Client(t testing.TB, binary string) *Fleet { return &Fleet{Binary: binary, t: t} }
