//go:build unix

package fleet

import (
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func TestPatternsFromApplyToRevert(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	pop := f.RunPOP()
	wantExit(t, f, 0, "apply", "--wait", "../../../rules/testdata/patterns.yaml")
	wantRedirect(t, pop, "/issue/7", "https://tracker.example/7", "Host: www.example.com")
	wantRedirect(t, pop, "/docs/shared", "https://docs.example/shared", "Host: example.com")
	wantRedirect(t, pop, "/a/7", "https://any.example/pattern")
	wantRedirect(t, pop, "/a/%7Bid%7D", "https://any.example/plain")

	exported := wantExit(t, f, 0, "export")
	wantText(t, exported, "patterns:\n  /a/{id}:")
	wantText(t, wantExit(t, f, 0, "apply", "--prune", links(t, exported)), "No changes")

	wantExit(t, f, 0, "apply", "--wait", "--prune", "--yes", links(t, "patterns: {'/a/{name}': /new}"))
	wantRedirect(t, pop, "/a/7", "/new")
	wantText(t, wantExit(t, f, 0, "log", "/a/{name}"), "/new")
	wantExit(t, f, 0, "revert", "2", "--wait")
	wantRedirect(t, pop, "/a/7", "https://any.example/pattern")
}
