//go:build unix

package fleet

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin/api"
)

func revisions(t *testing.T, f *servers.Fleet, args ...string) []api.Revision {
	t.Helper()
	var log api.History
	output := wantExit(t, f, 0, append([]string{"log", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(output), &log); err != nil {
		t.Fatalf("%v in\n%s", err, output)
	}
	return log.Revisions
}

// contents returns every stored link with its owner: the links' lines of a backup.
func contents(t *testing.T, f *servers.Fleet) (links string) {
	t.Helper()
	for line := range strings.Lines(wantExit(t, f, 0, "export", "--backup")) {
		if strings.Contains(line, `"link":`) {
			links += line
		}
	}
	return links
}

func wantContents(t *testing.T, f *servers.Fleet, want string) {
	t.Helper()
	if got := contents(t, f); got != want {
		t.Fatalf("the origin holds\n%s\nwant\n%s", got, want)
	}
}

func TestAPruneAfterAnAdoptionIsOneRevertAway(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	pop := f.RunPOP()
	repository := links(t, "links: {docs: /docs}")
	wantExit(t, f, 0, "apply", repository)
	for i := range 25 {
		f.Put(fmt.Sprint("made-", i), to(fmt.Sprint("/", i)))
	}
	original := contents(t, f)

	wantText(t, wantExit(t, f, 0, "apply", "--adopt", links(t, wantExit(t, f, 0, "export"))),
		`25 links, from "api" to "files"`, "25 to adopt", "apply --restore")
	wantText(t, wantExit(t, f, 0, "apply", "--prune", "--yes", "--wait", "-m", "Routine", repository), "25 to delete")
	wantStatus(t, servers.Get(pop.URL+"/made-7"), 404)
	log := revisions(t, f, "--limit", "2")
	if len(log) != 2 || log[0].Deleted != 25 || log[0].Message != "Routine" || log[0].Author == "" {
		t.Fatalf("the log is %+v", log)
	}
	prune, adoption := fmt.Sprint(log[0].Revision), fmt.Sprint(log[1].Revision)

	wantText(t, wantExit(t, f, 0, "revert", prune, "--dry-run"), "25 to create", "now /7", "nothing was stored")
	wantStatus(t, f.API("GET", "/v1/links/made-7", ""), 404)
	wantText(t, wantExit(t, f, 0, "revert", prune, "--wait"), "25 to create", "Reverted as revision", "Live on 1 POP")
	wantRedirect(t, pop, "/made-7", "/7")

	wantText(t, wantExit(t, f, 0, "revert", adoption), `25 links, from "files" to "api"`)
	wantContents(t, f, original)
	wantText(t, wantExit(t, f, 0, "apply", "--prune", repository), "No changes")
}

func TestLogAndRevert(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	if output := wantExit(t, f, 0, "log", "--json"); !strings.Contains(output, `"revisions": []`) {
		t.Errorf("an empty log is %s", output)
	}
	const domain = "domain: go.example.com\n"
	wantExit(t, f, 0, "apply", links(t, domain+"links: {app: /web}\n---\nlinks: {a/b: /ab}"))
	wantExit(t, f, 0, "apply", "--message", "Add iOS\n\nIt is \x1b[31mlive",
		links(t, domain+"links: {app: {to: /web, rules: [{when: {os: ios}, to: /ios}]}}"))
	wantExit(t, f, 0, "apply", links(t, domain+"links: {app: /third}"))

	all := wantExit(t, f, 0, "log")
	wantText(t, all, "revision 3", "| Add iOS\n", "2 added, 0 changed, 0 deleted", "+ a/b")
	if strings.Contains(all, "\x1b") || strings.Index(all, "revision 3") > strings.Index(all, "revision 1") {
		t.Errorf("want the newest first, and no control character:\n%q", all)
	}
	for _, name := range []string{"go.example.com/app", "https://Go.Example.com/app"} {
		wantText(t, wantExit(t, f, 0, "log", name), "iOS: was /web, now /ios", "now /third")
	}
	wantText(t, wantExit(t, f, 0, "log", "--json", "--domain", "go.example.com", "app"), `"differences"`)
	if log := revisions(t, f, "a/b"); len(log) != 1 || log[0].Revision != 1 {
		t.Errorf("the log of a/b is %+v", log)
	}
	wantText(t, wantExit(t, f, 1, "log", "app"), "HOST/SLUG")

	wantText(t, wantExit(t, f, 1, "revert", "2"), "nothing was stored", "go.example.com/app", "force")
	wantExit(t, f, 1, "revert", "99")
	wantExit(t, f, 2, "revert", "HEAD")
	wantExit(t, f, 1, "revert", "1", "--force", "--max-deletes", "1")
	wantText(t, wantExit(t, f, 0, "revert", "2", "--force", "--message", "Back to the web"), "1 to update")
	wantStatus(t, f.API("GET", "/v1/links/app?domain=go.example.com", ""), 200, `"to":"/web"}`)
	wantText(t, wantExit(t, f, 0, "log", "--limit", "1"), "revision 4", "revert of 2", "Back to the web", "older")
}

func TestRestorePutsBackExactlyTheBackup(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	wantExit(t, f, 0, "apply", links(t, foldedDocuments))
	wantExit(t, f, 0, "apply", "--owner", "team", links(t, "links: {theirs: {to: /team, aliases: [ours]}}"))
	f.Put("made", to("/api"))
	original := contents(t, f)
	backup := filepath.Join(t.TempDir(), "links.backup")
	wantText(t, wantExit(t, f, 0, "export", "--backup", backup), "Wrote 5 links")
	wantText(t, wantExit(t, f, 0, "apply", "--restore", backup), "No changes")

	wantExit(t, f, 0, "apply", "--adopt", "--prune", links(t, "links: {made: /mine, theirs: /mine, ours: /later}"))
	spoilt := contents(t, f)
	whole, err := os.ReadFile(backup)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.SplitAfter(string(whole), "\n")
	for _, text := range []string{
		"", "links: {a: /a}", lines[0], strings.Join(lines[:6], ""), string(whole[:len(whole)/2]),
		strings.Join(lines[1:], ""), lines[0] + strings.Join(lines[2:], ""),
	} {
		wantText(t, wantExit(t, f, 1, "apply", "--restore", write(t, backup+".bad", []byte(text))), "backup")
	}
	wantText(t, wantExit(t, f, 1, "apply", backup), "apply --restore")
	wantExit(t, f, 2, "apply", "--restore", backup, "--prune")
	wantExit(t, f, 1, "apply", "--restore", backup, "--max-deletes", "0")
	wantText(t, wantExit(t, f, 0, "apply", "--restore", backup, "--dry-run"), "- ours\n", "was /mine, now /api")
	wantContents(t, f, spoilt)

	wantText(t, wantExit(t, f, 0, "apply", "--restore", backup), "3 to create, 0 to update, 1 to delete, 2 to adopt")
	wantContents(t, f, original)

	empty := servers.RunFleet(t, f.Binary, "")
	pop := empty.RunPOP()
	wantText(t, wantExit(t, empty, 0, "apply", "--restore", backup, "--wait"), "5 to create", "Live on 1 POP")
	wantContents(t, empty, original)
	wantRedirect(t, pop, "/ours", "/team")
	wantText(t, wantExit(t, empty, 0, "apply", "--prune", links(t, foldedDocuments)), "No changes")
}

func TestThePlanWarnsOfALostEditAndEndsWithItsCounts(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	f.Apply([]byte("links: {a: /a, b: /b, c: /c}"))
	f.Put("a", to("/hotfix"))
	f.Put("same", to("/same"))
	output := wantExit(
		t,
		f,
		0,
		"apply",
		"--adopt",
		"--overwrite=a",
		links(t, "links: {a: /a, b: /b2, same: /same, new: /new}"),
	)
	wantText(t, output, "1 link last written by the API or a revert: a (by ", "Kept: 1 link")
	lines := strings.Split(strings.TrimSpace(output), "\n")
	wantText(t, lines[len(lines)-2], "Plan: 1 to create, ", " to adopt")
	if output := wantExit(t, f, 0, "apply", links(t, "links: {a: /a2}")); strings.Contains(output, "Warning") {
		t.Errorf("the edit is gone, and yet:\n%s", output)
	}
}

func TestALinkThatHidesOneForAnyHostSaysSo(t *testing.T) {
	t.Parallel()
	f := runOneServer(t).Fleet
	f.Put("menu", to("/live"))
	created := f.API("POST", "/v1/links", `{"domain":"go.test","slug":"menu","to":"/new"}`)
	wantStatus(t, created, 201, `now hides \"menu\"`)
	wantText(t, wantExit(t, f, 0, "log", "go.test/menu"), "was /live")
}
