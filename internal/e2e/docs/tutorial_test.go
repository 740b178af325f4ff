//go:build unix

package docs

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// lessons are the pages whose steps depend on each other.
var lessons = []string{root + "/docs/tutorial.md", root + "/docs/backend.md"}

var (
	// tutorialStep finds a code block, with its language and text, or the sentence that stops the server.
	tutorialStep = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```|Stop the server with Ctrl-C")
	clickTimes   = regexp.MustCompile(`clicks from .* UTC`)
	randomSlug   = regexp.MustCompile(`(?m)^https://go\.example\.com/[a-z2-7]{8}$`)
	applyTime    = regexp.MustCompile(`(Applied as revision \d+), in .*`)
)

func TestTheLessons(t *testing.T) {
	servers.Need(t, "curl", "curl")
	servers.Need(t, "jq", "jq")
	for _, page := range lessons {
		t.Run(filepath.Base(page), func(t *testing.T) { follow(t, page) })
	}
}

// follow does what a reader does, in order and in one folder. It saves each yaml block as links.yaml,
// starts each sh block as the server, and types each console block, which must print what the page shows.
func follow(t *testing.T, page string) {
	r := newReader(t)
	sessions := 0
	for _, step := range tutorialStep.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
		language, text := step[1], step[2]
		switch {
		case strings.HasPrefix(step[0], "Stop"):
			r.stopServer()
		case language == "yaml":
			r.saveLinks(text)
		case language == "sh":
			r.startServer(text)
		case language == "console":
			r.typeSession(text)
			sessions++
		default:
			t.Fatalf("this block is not yaml, sh or console, so nothing runs it:\n%s", step[0])
		}
	}
	if sessions < 6 {
		t.Errorf("found only %d console blocks", sessions)
	}
}

// reader follows a lesson, with free ports in place of 8080, 8081 and 8090.
// It leaves out the public ports, so that no certificate is ever ordered.
type reader struct {
	t      *testing.T
	folder string
	admin  string
	env    []string
	ports  *strings.Replacer
	server *servers.Process
}

func newReader(t *testing.T) *reader {
	path := filepath.Dir(servers.BuildTurnout(t)) + ":" + os.Getenv("PATH")
	public := servers.Addr(t)
	admin := servers.Addr(t)
	return &reader{
		t:      t,
		folder: t.TempDir(),
		admin:  admin,
		env:    append(os.Environ(), "PATH="+path, "TURNOUT_LISTEN="+public, "TURNOUT_ADMIN="+admin),
		ports: strings.NewReplacer("localhost:8080", public, "localhost:8081", admin, "127.0.0.1:8090", servers.Addr(t),
			" --https :443 --listen :80", ""),
	}
}

func (r *reader) bash(script string) *exec.Cmd {
	cmd := exec.Command("bash", "-c", r.ports.Replace(script))
	cmd.Dir = r.folder
	cmd.Env = r.env
	return cmd
}

func (r *reader) saveLinks(text string) {
	if err := os.WriteFile(filepath.Join(r.folder, "links.yaml"), []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r *reader) startServer(line string) {
	if strings.Contains(r.ports.Replace(line), "--https") {
		r.t.Fatalf("this could contact an issuer of certificates: %s", line)
	}
	command := func() *exec.Cmd { return r.bash("exec " + line) }
	ready := func() bool { return servers.Get("http://"+r.admin+"/readyz").Status == http.StatusOK }
	r.server = servers.Run(r.t, command, ready)
}

func (r *reader) stopServer() {
	if code := r.server.Stop(syscall.SIGINT); code != 0 {
		r.t.Fatalf("the server exited with %d", code)
	}
}

func (r *reader) typeSession(block string) {
	script, want := splitSession(block)
	// The output is the check, not the exit code: diff exits with 1 when it finds a difference.
	got, err := r.bash(script).CombinedOutput()
	if withoutChance(string(got)) != withoutChance(want) {
		r.t.Errorf("%sprinted (error: %v)\n%s\nthe page says\n%s", script, err, got, want)
	}
}

func withoutChance(output string) string {
	output = applyTime.ReplaceAllString(output, "$1")
	output = randomSlug.ReplaceAllString(output, "a random link")
	return clickTimes.ReplaceAllString(output, "clicks from TIME to TIME UTC")
}
