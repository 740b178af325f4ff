//go:build linux

package fleet

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func TestApplyDoesNotUndoTheAPI(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	f := s.Fleet
	const hash = "$argon2id$v=19$m=19456,t=2,p=1$JxQ5UQ+qJHXOqPTfMujEvw$ohD9d7ofWuwIx5LGgWghe9PeDH/Mw3xMn3M8n+sdumQ"
	files := links(t, "links: {a: /a, b: /b, c: /c}")
	wantExit(t, f, 0, "apply", files)
	wantStatus(t, f.API("PATCH", "/v1/links/a", `{"disabled":true,"password_hash":"`+hash+`"}`), 200)
	wantStatus(t, f.API("DELETE", "/v1/links/b", ""), 204)

	refusal := wantExit(t, f, 1, "apply", "--force", "--yes", files)
	wantText(t, refusal, "a was changed by token at 20", "b was deleted by token at 20", "    disabled: true\n")
	if strings.Contains(refusal, "argon2id") {
		t.Errorf("the refusal shows a password hash:\n%s", refusal)
	}
	wantExit(t, f, 1, "apply", "--dry-run", "--token", servers.ReadToken, files)
	wantText(t, wantExit(t, f, 1, "apply", "--prune", links(t, "links: {c: /c}")), "a was changed")
	wantText(t, wantExit(t, f, 1, "apply", "--overwrite=a", files), "b was deleted")
	wantStatus(t, servers.Get(s.pop.URL+"/a"), 404)

	// A backup holds the marks, and a restore is not refused for them.
	backup := filepath.Join(t.TempDir(), "links.backup")
	wantExit(t, f, 0, "export", "--backup", backup)
	wantExit(t, f, 0, "apply", "--overwrite=a", "--overwrite=https://any.example/b", files)
	wantRedirect(t, s.pop, "/b", "/b")
	wantStatus(t, f.API("PUT", "/v1/links/c", to("/edited")), 200)
	wantExit(t, f, 0, "apply", "--restore", backup)
	refusal = wantExit(t, f, 1, "apply", links(t, "links: {a: /a, b: /b, c: /new}"))
	wantText(t, refusal, "2 links", "a was changed", "b was deleted")
	wantExit(t, f, 0, "apply", "--overwrite", files)
	wantExit(t, f, 2, "apply", "--overwrite=", files)
}

func TestFilesThatAgreeSettleAMark(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	f := s.Fleet
	f.Apply([]byte("links: {a: /a, b: /b}"))
	f.Put("a", to("/edited"))
	wantStatus(t, f.API("DELETE", "/v1/links/b", ""), 204)
	agreeing := links(t, "links: {a: /edited}")
	wantExit(t, f, 0, "apply", "--dry-run", "--prune", agreeing)
	wantExit(t, f, 1, "apply", links(t, "links: {a: /later}"))

	// Without --prune the files may be only some of the owner's, so they say nothing of b.
	wantText(t, wantExit(t, f, 0, "apply", agreeing), "No changes")
	wantStatus(t, f.API("GET", "/v1/status", ""), 200, `{"revision":3,`)
	wantExit(t, f, 0, "apply", links(t, "links: {a: /later}"))
	wantExit(t, f, 1, "apply", links(t, "links: {b: /b}"))
	wantExit(t, f, 0, "apply", "--prune", links(t, "links: {a: /later}"))
	wantExit(t, f, 0, "apply", links(t, "links: {a: /bad, b: /b}"))

	wantExit(t, f, 0, "revert", "5")
	wantText(t, wantExit(t, f, 1, "apply", links(t, "links: {a: /bad, b: /b}")), "a was changed", "b was deleted")
	wantRedirect(t, s.pop, "/a", "/later")
}

func TestApplyDoesNotUndoATakeDownOfTheAPIsOwnLink(t *testing.T) {
	t.Parallel()
	f := runOneServer(t).Fleet
	f.Put("a", to("/a"))
	f.Put("b", to("/b"))
	f.Put("c", to("/c"))
	wantText(t, wantExit(t, f, 0, "apply", "--adopt", links(t, "links: {c: /new}")), "c (by token)")

	exported := links(t, "links: {a: /a}")
	wantExit(t, f, 0, "apply", exported)
	wantStatus(t, f.API("DELETE", "/v1/links/a", ""), 204)
	wantExit(t, f, 0, "apply", "--prune", links(t, "links: {c: /new}"))
	wantText(t, wantExit(t, f, 1, "apply", exported), "a was deleted")

	wantStatus(t, f.API("PATCH", "/v1/links/b", `{"disabled":true}`), 200)
	enabled := links(t, "links: {b: /b}")
	wantText(t, wantExit(t, f, 1, "apply", "--adopt", enabled), "b was changed")
	wantExit(t, f, 0, "apply", links(t, "links: {b: {to: /b, disabled: true}}"))
	wantExit(t, f, 0, "apply", "--adopt", enabled)
}
