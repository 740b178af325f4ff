//go:build unix

package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

const root = "../../.."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pages() []string {
	return slices.Concat(must(filepath.Glob(root+"/[RC]*.md")), must(filepath.Glob(root+"/docs/*.md")),
		must(filepath.Glob(root+"/runtime/plugins/*/README.md")), must(filepath.Glob(root+"/examples/*/README.md")))
}

// blocks returns a page's code blocks in one language.
func blocks(page, language string) (texts []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
		texts = append(texts, match[1])
	}
	return texts
}

// shell runs scripts with turnout on the PATH, in a folder with what the docs assume.
type shell struct{ folder, path string }

func newShell(t *testing.T, binary string) shell {
	s := shell{t.TempDir(), filepath.Dir(binary) + ":" + os.Getenv("PATH")}
	s.mustRun(t, "cp -r "+must(filepath.Abs(root+"/examples"))+` .
		turnout init
		turnout init links
		turnout init old-links
		cp links.yaml old.yaml
		printf 'slug,url\na,https://example.com/\n' >export.csv
		printf 'Old page,Goes to\n/a,https://example.com/\n' >pages.csv
		echo '/blog/:year/:id https://example.com/posts/:id' >_redirects
		printf 'click_id\n' >orders.csv
		touch clicks.jsonl`)
	return s
}

func (s shell) mustRun(t *testing.T, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir = s.folder
	cmd.Env = append(os.Environ(), "PATH="+s.path)
	cmd.Stdin = strings.NewReader("an example password\n")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%s\n%v\n%s", script, err, output)
	}
	return string(output)
}

var (
	command = regexp.MustCompile(`(?m)^(?:bin/)?turnout .*`)
	// needsServers finds commands that would run for ever, or reach another machine.
	needsServers = regexp.MustCompile(
		`--online|^turnout (serve|origin|ingest|play|apply|export|log|revert|block|unblock|erase)|--origin|--clickhouse|shlink\.json`,
	)
)

func TestLinkFilesAndCommands(t *testing.T) {
	binary := servers.BuildTurnout(t)
	files := 0
	commands := 0
	for _, page := range pages() {
		if slices.Contains(lessons, page) {
			continue // Its steps depend on each other, so it has a test of its own.
		}
		t.Run(strings.TrimPrefix(page, root+"/"), func(t *testing.T) {
			s := newShell(t, binary)
			for _, text := range blocks(page, "yaml") {
				// The plugins' page needs a custom binary, which its own test builds.
				if !regexp.MustCompile(`(?m)^links:`).MatchString(text) || strings.HasSuffix(page, "plugins.md") {
					continue
				}
				files++
				folder, verb := servers.WriteLinks(t, []byte(text)), "check "
				if strings.Contains(text, "tests:") {
					verb = "test "
				}
				s.mustRun(t, "turnout "+verb+folder)
			}
			for _, line := range command.FindAllString(strings.ReplaceAll(strings.Join(blocks(page, "sh"), ""), "\\\n", ""), -1) {
				commands++
				line = strings.TrimPrefix(line, "bin/")
				if needsServers.MatchString(line) {
					// With --help it still reads, and would refuse, every flag.
					line = regexp.MustCompile(`^turnout \w+`).ReplaceAllString(strings.TrimSuffix(line, "&"), "$0 --help")
				} else if strings.HasPrefix(line, "turnout init") {
					line = "cd $(mktemp -d -p .) && " + line
				}
				s.mustRun(t, line)
			}
		})
	}
	if files < 3 || commands < 15 {
		t.Errorf("found only %d link files and %d commands", files, commands)
	}
}

func TestTheFirstScreen(t *testing.T) {
	const page = root + "/README.md"
	binary, addr := servers.BuildTurnout(t), servers.Addr(t)
	servers.Need(t, "curl", "curl")
	forTeam := strings.NewReplacer(
		"go run ./cmd/turnout",
		"",
		"127.0.0.1:8090",
		servers.Addr(t),
	).Replace(
		blocks(page, "sh")[0],
	)
	team := servers.RunTurnout(t, binary, append(strings.Fields(forTeam), "--listen", servers.Addr(t))...)
	servers.Eventually(t, "a link to sign in with", func() bool { return strings.Contains(team.Output(), "/console/#") })

	first := regexp.MustCompile(`^go run ./cmd/turnout serve (\S+)`).FindStringSubmatch(blocks(page, "sh")[1])
	servers.RunTurnout(t, binary, "serve", must(filepath.Abs(filepath.Join(root, first[1]))), "--listen", addr)
	script, want := splitSession(blocks(page, "console")[0])
	script = strings.ReplaceAll(script, "localhost:8080", addr)
	if got := newShell(t, binary).mustRun(t, script); got != want {
		t.Errorf("got\n%s\nthe README says\n%s", got, want)
	}
}

// splitSession splits a console block into what the reader types, after "$ ", and what they see.
func splitSession(block string) (script, output string) {
	for line := range strings.Lines(block) {
		if typed, ok := strings.CutPrefix(line, "$ "); ok {
			script += typed
		} else {
			output += line
		}
	}
	return script, output
}
