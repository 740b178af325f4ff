//go:build unix

package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

const goPage = root + "/docs/plugins.md"

// TestTheGoPrograms builds each as its reader would, in a module of its own, and uses it.
func TestTheGoPrograms(t *testing.T) {
	binary := servers.BuildTurnout(t)
	programs := blocks(goPage, "go")
	if len(programs) != 3 {
		t.Fatalf("the page has %d programs, and this test runs 3", len(programs))
	}
	s := newShell(t, binary)
	save := func(name, text string) {
		if err := os.WriteFile(filepath.Join(s.folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	save("main.go", programs[0])
	save("links.yaml", blocks(goPage, "yaml")[0])
	tested := s.mustRun(t, "TURNOUT="+must(filepath.Abs(root))+"\n"+blocks(goPage, "sh")[0])
	if !strings.Contains(tested, "2 passed") {
		t.Errorf("the plugin's tests printed %s", tested)
	}

	const destination = "https://example.com/docs"
	save("links.yaml", "links: {docs: "+destination+"}")
	addr := servers.Addr(t)
	save("main.go", strings.ReplaceAll(programs[1], "localhost:8080", addr))
	s.mustRun(t, "go build -o server")
	command := func() *exec.Cmd {
		server := exec.Command("./server")
		server.Dir = s.folder
		return server
	}
	servers.Run(t, command, func() bool { return servers.Get("http://"+addr+"/docs").Location == destination })

	save("main.go", programs[2])
	if got := s.mustRun(t, "go run ."); got != "302 "+destination+"\n" {
		t.Errorf("the decision is %s", got)
	}
}

func TestTheGoNamesExist(t *testing.T) {
	folders := map[string]string{
		"rules": "rules", "linkfile": "rules/linkfile", "analysis": "rules/analysis", "importers": "rules/importers",
		"runtime": "runtime", "plugintest": "runtime/plugintest",
	}
	mentions := regexp.MustCompile("`(\\w+)\\.([A-Z]\\w*)").FindAllStringSubmatch(prose(goPage), -1)
	found := 0
	for _, mention := range mentions {
		folder, isPackage := folders[mention[1]]
		if !isPackage {
			continue
		}
		found++
		if output, err := exec.Command("go", "doc", "-c", root+"/"+folder, mention[2]).CombinedOutput(); err != nil {
			t.Errorf("%s.%s: %s", mention[1], mention[2], output)
		}
	}
	if found < 8 {
		t.Errorf("found only %d names", found)
	}
}
