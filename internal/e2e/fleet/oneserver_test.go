//go:build linux

package fleet

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// oneServer is serve --api, run by a user who is not root, with its database in folder.
type oneServer struct {
	*servers.Fleet
	pop    *servers.POP
	folder string
	args   []string
}

func runOneServer(t *testing.T, args ...string) oneServer {
	t.Helper()
	binary := servers.BuildTurnout(t)
	public := servers.Addr(t)
	api := servers.Addr(t)
	admin := servers.Addr(t)
	s := oneServer{Fleet: servers.Client(t, binary), folder: t.TempDir()}
	s.URL = "http://" + api
	if err := os.WriteFile(s.file("token"), []byte(servers.Token+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	args = append([]string{
		"serve", "--listen", public, "--api", api, "--admin", admin, "--drain", "0s",
		"--token-file", "token", "--read-token", servers.ReadToken, "--pop-token", servers.POPToken,
	}, args...)
	s.args = args
	ready := func() bool { return servers.Get("http://"+admin+"/readyz").Body == "ready\n" }
	s.pop = &servers.POP{
		Turnout: &servers.Turnout{Process: servers.Run(t, s.command(t, "unlimited"), ready), Admin: admin},
		URL:     "http://" + public,
	}
	return s
}

// command starts the server in its folder, with a limit in KiB on the size of each file.
func (s oneServer) command(t *testing.T, fileLimit string) func() *exec.Cmd {
	const script = `cd "$0" && ulimit -f "$1" && exec "${@:2}"`
	args := append([]string{"-c", script, s.folder, fileLimit, s.Binary}, s.args...)
	return func() *exec.Cmd { return servers.UnprivilegedCommand(t, "bash", args...) }
}

func (s oneServer) file(name string) string { return filepath.Join(s.folder, name) }

// logSize is the size of the file to which SQLite writes first.
func (s oneServer) logSize(t *testing.T) int64 {
	info, err := os.Stat(s.file("turnout.db-wal"))
	if err != nil {
		t.Fatal(err)
	}
	return info.Size()
}

func (s oneServer) stop(t *testing.T) {
	t.Helper()
	if code := s.pop.Stop(syscall.SIGTERM); code != 0 {
		t.Fatalf("the server exited with %d", code)
	}
}

// bulkyLinks returns a folder of links that take about 32 KB each.
func bulkyLinks(t *testing.T, count int) string {
	var text strings.Builder
	text.WriteString("links:\n")
	for i := range count {
		fmt.Fprintf(&text, "  bulk-%d: {body: %s}\n", i, strings.Repeat("x", 32_000))
	}
	return links(t, text.String())
}

func TestOneServerIsAWholeService(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	wantStatus(t, servers.Get(s.pop.URL+"/app"), 404)
	for i := range 20 { // each answer is cached, and each write replaces it before it is acknowledged
		s.Put("app", to(fmt.Sprint("/", i)))
		wantRedirect(t, s.pop, "/app", fmt.Sprint("/", i))
	}
	wantStatus(t, s.API("DELETE", "/v1/links/app", ""), 204)
	wantStatus(t, servers.Get(s.pop.URL+"/app"), 404)

	hosted := links(t, "domain: go.example.com\nlinks: {docs: /docs}")
	wantText(t, wantExit(t, s.Fleet, 0, "apply", "--wait", "--min-pops", "1", hosted), "Live on 1 POP: local")
	wantRedirect(t, s.pop, "/docs", "/docs", "Host: go.example.com")
	wantStatus(t, servers.Get("http://"+s.pop.Admin+"/ask?domain=go.example.com"), 200)

	for _, path := range []string{"/v1/links", "/v1/status", "/openapi.yaml"} {
		wantStatus(t, servers.Get(s.pop.URL+path, "Authorization: Bearer "+servers.Token), 404)
	}
	wantStatus(t, servers.Get(s.URL+"/v1/links"), 401)
	for _, name := range []string{"turnout_origin_http_requests_total", "turnout_cache_revision"} {
		if servers.Metric(s.pop.Admin, name) == 0 {
			t.Errorf("the admin port has no %s", name)
		}
	}
	files, _ := filepath.Glob(s.file("turnout.db*"))
	for _, file := range append(files, s.file("turnout.db")) {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not for its owner alone: %v, %v", file, info, err)
		}
	}

	s.stop(t)
	s.pop.Start()
	wantRedirect(t, s.pop, "/docs", "/docs", "Host: go.example.com")
	if log := revisions(t, s.Fleet, "--limit", "50"); len(log) != 22 {
		t.Errorf("after a restart the log has %d revisions", len(log))
	}
}

func TestAPOPFollowsOneServerThroughARestoredFile(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	follower := s.RunPOP()
	wantText(t, wantExit(t, s.Fleet, 0, "apply", "--wait", links(t, "links: {app: /first}")), "Live on 2 POPs")
	// Each start begins an epoch, so the follower must be seen to notice each of them.
	epochs := metric(follower, "invalidation_total", "epoch")
	awaitNewEpoch := func() {
		servers.Eventually(
			t,
			"the new epoch",
			func() bool { return metric(follower, "invalidation_total", "epoch") > epochs },
		)
		epochs = metric(follower, "invalidation_total", "epoch")
	}
	s.stop(t)
	saved, err := os.ReadFile(s.file("turnout.db"))
	if err != nil {
		t.Fatal(err)
	}
	s.pop.Start()
	awaitNewEpoch()
	s.Apply([]byte("links: {app: /second}"))
	servers.Eventually(t, "the change", func() bool { return servers.Get(follower.URL+"/app").Location == "/second" })

	// The follower sleeps until the copy has reached its revision again.
	follower.Freeze()
	s.stop(t)
	if err := os.WriteFile(s.file("turnout.db"), saved, 0o600); err != nil {
		t.Fatal(err)
	}
	s.pop.Start()
	s.Put("other", to("/other"))
	follower.Thaw()
	awaitNewEpoch()
	s.Settle()
	wantRedirect(t, follower, "/app", "/first")
}

func TestOneServerIsKilledDuringAnApply(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	s.Put("acknowledged", to("/kept"))
	const count = 700 // more than SQLite holds in memory, so it writes some before the commit
	bulk := bulkyLinks(t, count)
	// Under the race detector, a client on a busy machine reads these links too slowly for the wait below.
	client := servers.Client(t, servers.BuildRelease(t))
	client.URL = s.URL
	exit := make(chan int)
	go func() {
		code, _ := client.Command("apply", bulk)
		exit <- code
	}()
	servers.Eventually(t, "the apply to reach the disk", func() bool { return s.logSize(t) > 1<<20 })
	s.pop.Kill()
	code := <-exit

	s.pop.Start()
	wantRedirect(t, s.pop, "/acknowledged", "/kept")
	stored := strings.Count(contents(t, s.Fleet), `"bulk-`)
	t.Logf("apply exited with %d, and %d links are stored", code, stored)
	if stored != count && (stored != 0 || code == 0) {
		t.Fatal("the apply is neither whole nor absent")
	}
	// The killed process is not waited for.
	wantText(t, wantExit(t, s.Fleet, 0, "apply", "--wait", links(t, "links: {later: /later}")), "Live on 1 POP")
}

func TestOneServerOnAFullDisk(t *testing.T) {
	t.Parallel()
	s := runOneServer(t, "--clicks", "none")
	s.Put("before", to("/before"))
	s.stop(t)
	s.pop.Command = s.command(t, "1024")
	s.pop.Start()

	bulk := bulkyLinks(t, 64)
	wantText(t, wantExit(t, s.Fleet, 1, "apply", bulk), "cannot write to its disk")
	wantRedirect(t, s.pop, "/before", "/before")
	wantStatus(t, servers.Get(s.pop.URL+"/bulk-0"), 404)
	if size := s.logSize(t); size > 100<<10 {
		t.Errorf("the failed write still takes %d bytes", size)
	}
	s.Put("small", to("/small"))
	wantRedirect(t, s.pop, "/small", "/small")

	s.stop(t)
	s.pop.Command = s.command(t, "unlimited")
	s.pop.Start()
	wantExit(t, s.Fleet, 0, "apply", bulk)
	wantStatus(t, servers.Get(s.pop.URL+"/bulk-0"), 200)
	wantRedirect(t, s.pop, "/small", "/small")
}

func TestTwoProcessesShareOneFile(t *testing.T) {
	t.Parallel()
	first := runOneServer(t)
	first.Put("app", to("/old"))
	second := runOneServer(t, "--db", "sqlite:"+first.file("turnout.db"), "--pop", "second")
	wantRedirect(t, second.pop, "/app", "/old")
	first.Put("app", to("/new"))
	first.Settle()
	wantRedirect(t, second.pop, "/app", "/new")
	wantText(t, wantExit(t, second.Fleet, 0, "apply", "--wait", links(t, "links: {b: /b}")), "Live on 2 POPs")
	if resets := metric(first.pop, "invalidation_total", "epoch"); resets != 0 {
		t.Errorf("the first server dropped its cache %v times", resets)
	}
}

func TestOutgrowingOneServer(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	s.Apply([]byte("domain: go.example.com\nlinks: {app: {to: /app, aliases: [get]}}"))
	s.Put("made", to("/made"))
	backup := filepath.Join(t.TempDir(), "links.backup")
	wantExit(t, s.Fleet, 0, "export", "--backup", backup)

	large := servers.RunFleet(t, s.Binary, "")
	wantExit(t, large, 0, "apply", "--restore", backup)
	wantContents(t, large, contents(t, s.Fleet))

	s.stop(t)
	moved := runOneServer(t, "--db", large.Postgres.URL())
	wantText(t, wantExit(t, moved.Fleet, 0, "apply", "--restore", backup, "--dry-run"), "No changes")
	wantRedirect(t, moved.pop, "/get", "/app", "Host: go.example.com")
	moved.Put("made", to("/moved"))
	wantRedirect(t, moved.pop, "/made", "/moved")
}

func TestAnOriginOnSQLite(t *testing.T) {
	t.Parallel()
	f := servers.Client(t, servers.BuildTurnout(t))
	addr := servers.Addr(t)
	f.URL = "http://" + addr
	servers.RunTurnout(t, f.Binary, "origin", "--db", "sqlite:links.db", "--listen", addr,
		"--token", servers.Token, "--read-token", servers.ReadToken, "--pop-token", servers.POPToken)
	pop := f.RunPOP()
	f.Apply([]byte("links: {app: /app}"))
	wantRedirect(t, pop, "/app", "/app")
}

func TestWrongUsesOfAPI(t *testing.T) {
	t.Parallel()
	binary := servers.BuildTurnout(t)
	addr := servers.Addr(t)
	for args, want := range map[string]string{
		"--db postgres://127.0.0.1:1/x":          "without a token",
		"--token SECRET links.yaml":              "send it with turnout apply",
		"--token SECRET --origin http://" + addr: "either --api or --origin",
		"--token SECRET --listen " + addr:        "a port of its own",
		"--token SECRET --api 8090":              "write HOST:PORT",
		"--token a":                              "at least 16 characters",
		"--token SECRET --read-token a":          "--read-token: a secret has",
		"--token SECRET --db turnout.db":         "write sqlite:PATH",
		"--token SECRET --read-token SECRET":     "must differ",
		"--token SECRET --api-tls-cert cert.pem": "--api-tls-cert and --api-tls-key go together",
	} {
		line := "serve --listen 127.0.0.1:0 --admin 127.0.0.1:0 --api " + addr + " " + args
		cmd := exec.CommandContext(
			t.Context(),
			binary,
			strings.Fields(strings.ReplaceAll(line, "SECRET", servers.Token))...)
		cmd.Dir = t.TempDir()
		output, _ := cmd.CombinedOutput()
		if left, _ := os.ReadDir(cmd.Dir); cmd.ProcessState.ExitCode() != 2 || len(left) > 0 {
			t.Errorf("%s: exit %d, leaving %v", args, cmd.ProcessState.ExitCode(), left)
		}
		wantText(t, string(output), want)
	}
}

func TestADeletedDatabaseTakesNoWrites(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"turnout.db", "turnout.db-wal"} {
		s := runOneServer(t)
		s.Put("before", to("/before"))
		if err := os.Remove(s.file(name)); err != nil {
			t.Fatal(err)
		}
		wantStatus(t, s.API("PUT", "/v1/links/after", to("/after")), 503, "deleted or replaced")
		wantStatus(t, servers.Get("http://"+s.pop.Admin+"/readyz"), 200, "degraded", "deleted or replaced")
		wantRedirect(t, s.pop, "/before", "/before")
		wantText(t, wantExit(t, s.Fleet, 0, "export", "--backup"), `"slug":"before"`)
	}
}

func TestAnOriginConfirmsItsTokensAtSIGHUP(t *testing.T) {
	t.Parallel()
	const added = "added-0123456789abcdef"
	path := filepath.Join(t.TempDir(), "tokens.yaml")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("{}\n")
	addr := servers.Addr(t)
	origin := servers.RunTurnout(t, servers.BuildTurnout(t), "origin", "--db", "sqlite:links.db", "--listen", addr,
		"--tokens", path)
	call := func() servers.Response {
		return servers.Get("http://"+addr+"/v1/links", "Authorization: Bearer "+added)
	}
	write("ann: {token: " + added + ", access: read}\n")
	servers.Eventually(t, "the token to be held back",
		func() bool { return strings.HasPrefix(servers.Get("http://"+origin.Admin+"/readyz").Body, "degraded") })
	wantStatus(t, call(), 401)
	wantText(t, origin.Output(), "SIGHUP")
	origin.Signal(syscall.SIGHUP)
	servers.Eventually(t, "the token to work", func() bool { return call().Status == 200 })
}

func TestAPOPKeepsItsLinksWhenTheDatabaseIsLost(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	follower := s.RunPOP()
	s.Apply([]byte("links: {app: /first, uncached: /other}"))
	wantRedirect(t, follower, "/app", "/first")
	s.stop(t)
	if err := os.Remove(s.file("turnout.db")); err != nil {
		t.Fatal(err)
	}
	s.pop.Start()
	servers.Eventually(t, "the POP to meet the empty database",
		func() bool { return strings.Contains(follower.Output(), "has never been written to") })
	wantRedirect(t, follower, "/app", "/first")
	if r := servers.Get(follower.URL + "/uncached"); r.Status == 404 {
		t.Error("a link that exists is called missing")
	}
	s.Apply([]byte("links: {app: /second}"))
	wantRedirect(t, follower, "/app", "/second")
}

func TestAServerWithoutATokenMakesOneAndInvites(t *testing.T) {
	t.Parallel()
	s := oneServer{Fleet: servers.Client(t, servers.BuildTurnout(t)), folder: t.TempDir()}
	public, address := servers.Addr(t), servers.Addr(t)
	s.args = []string{"serve", "--listen", public, "--api", address, "--admin", ""}
	server := servers.Run(t, s.command(t, "unlimited"), func() bool { return servers.Accepts(public) })
	made, err := os.ReadFile(s.file("token"))
	if info, _ := os.Stat(s.file("token")); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the token's file is %v, %v", info, err)
	}
	token := strings.TrimSpace(string(made))
	server.Stop(syscall.SIGINT)
	server.Start()
	wantStatus(t, servers.Get("http://"+address+"/v1/links", "Authorization: Bearer "+token), 200)
	printed := regexp.MustCompile("http://"+address+`/console/#(\S+)`).FindAllStringSubmatch(server.Output(), -1)
	if len(printed) == 0 || strings.Contains(server.Output(), token) {
		t.Fatalf("it printed\n%s", server.Output())
	}
	r := servers.Do("POST", "http://"+address+"/console/sign-in", printed[len(printed)-1][1],
		"Content-Type: application/x-www-form-urlencoded")
	cookie, _, _ := strings.Cut(r.Header.Get("Set-Cookie"), ";")
	wantStatus(t, servers.Get("http://"+address+"/console/api/state", "Cookie: "+cookie), 200, servers.Port(public))
	wantStatus(t, servers.Get("http://"+public+"/console/"), 404)

	t.Log("browsers send the cookie to the public port too, where no link may read it")
	wantStatus(t, servers.Do("PUT", "http://"+address+"/v1/links/console%2Fx", to("/?c=${header.cookie}"),
		"Authorization: Bearer "+token), 201)
	if got := servers.Get("http://"+public+"/console/x", "Cookie: "+cookie+"; own=1").Location; got != "/?c=own%3D1" {
		t.Errorf("the link leads to %s", got)
	}
}
