//go:build unix

package fleet

import (
	"path/filepath"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
)

func TestPruneRefusesAFileThatSaysNothing(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	good := []byte("links: {a: /a}")
	f.Apply(good, []byte("links: {b: /b}"))
	for _, blank := range []string{"", "# generated\n", "links:\n"} {
		wantText(t, wantExit(t, f, 1, "apply", "--prune", links(t, blank)), "delete 2 links", "links-0.yaml", "links: {}")
		wantText(t, wantExit(t, f, 1, "apply", "--prune", servers.WriteLinks(t, good, []byte(blank))), "links-1.yaml")
	}
	wantStatus(t, f.API("GET", "/v1/status", ""), 200, `{"revision":1,`)

	// Where nothing would be deleted, such a file does no harm.
	wantExit(t, f, 0, "apply", links(t, ""))
	wantText(t, wantExit(t, f, 0, "apply", "--prune", servers.WriteLinks(t, []byte("links: {a: /a2, b: /b}"), nil)),
		"Warning: there are no links in", "1 to update")

	none := links(t, "links: {}")
	wantText(t, wantExit(t, f, 1, "apply", "--prune", "--max-deletes", "0", none), "deletes 2 links")
	wantText(t, wantExit(t, f, 1, "apply", "--prune", "--max-deletes", "1", "--dry-run", none), "--max-deletes is 1")
	wantText(t, wantExit(t, f, 0, "apply", "--prune", "--max-deletes", "2", none), "2 to delete")
	wantStatus(t, f.API("GET", "/v1/links", ""), 200, `"links":[]`)
}

func TestWaitDoesNotPassOverAPOPThatWasLive(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	file := links(t, "links: {a: /1}")
	wantText(t, wantExit(t, f, 1, "apply", "--wait", "--min-pops", "1", "--timeout", "5s", file), "live on 0 POPs")
	pop := f.RunPOP()
	wantText(t, wantExit(t, f, 0, "apply", "--wait", "--min-pops", "1", file), "Live on 1 POP")

	// The POP is live until the next revision is stored, however slow the machine, and then long silent.
	pop.Kill()
	f.Postgres.Exec(`
		UPDATE turnout_processes SET seen_at = now() + interval '1 hour';
		CREATE FUNCTION fall_silent() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN UPDATE turnout_processes SET seen_at = now() - interval ''1 hour''; RETURN NULL; END';
		CREATE TRIGGER fall_silent AFTER INSERT ON turnout_links EXECUTE FUNCTION fall_silent()`)
	wantText(t, wantExit(t, f, 1, "apply", "--wait", "--timeout", "5s", links(t, "links: {b: /2}")),
		"do not serve it", "pop-1 (process")
	wantStatus(t, f.API("GET", "/v1/status", ""), 200, `"state":"unreachable"`)
}

func TestTimeoutBoundsASilentOrigin(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	file := links(t, "links: {a: /a}")
	folder := filepath.Join(t.TempDir(), "export")
	f.Origin.Freeze()
	defer f.Origin.Thaw()
	for _, command := range [][]string{{"apply", file}, {"apply", "--wait", file}, {"export", folder}} {
		wantText(t, wantExit(t, f, 1, append(command, "--timeout", "2s")...), "has not answered for 2s")
	}
}

func TestAScriptMustAllowAMassDelete(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	keep := func(count int) string { return servers.WriteLinks(t, workload.Plain(0, count)) }
	small := filepath.Join(t.TempDir(), "small.backup")
	f.Apply(workload.Plain(0, 3))
	wantExit(t, f, 0, "export", "--backup", small)
	f.Apply(workload.Plain(0, 300))
	for _, command := range [][]string{
		{"apply", "--prune", keep(3)},
		{"apply", "--prune", "--dry-run", "--token", servers.ReadToken, keep(3)},
		{"apply", "--restore", small},
		{"revert", "2"},
	} {
		wantText(t, wantExit(t, f, 1, command...), "297", "--max-deletes", "--yes")
	}
	wantStatus(t, f.API("POST", "/v1/revisions/2/revert", ""), 409, "max_deletes")
	wantStatus(t, f.API("GET", "/v1/status", ""), 200, `{"revision":2,`)

	wantExit(t, f, 0, "apply", "--prune", keep(270)) // a tenth
	wantExit(t, f, 1, "apply", "--prune", keep(242))
	wantExit(t, f, 0, "apply", "--prune", "--max-deletes", "28", keep(242))
	wantExit(t, f, 0, "apply", "--restore", small, "--yes")
}

func TestAnEmptyBackupDoesNotReplaceAGoodOne(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	backup := filepath.Join(t.TempDir(), "links.backup")
	f.Put("a", to("/a"))
	wantExit(t, f, 0, "export", "--backup", backup)
	wantStatus(t, f.API("DELETE", "/v1/links/a", ""), 204)
	wantText(t, wantExit(t, f, 1, "export", "--backup", backup), "no links", "--force")
	wantText(t, wantExit(t, f, 0, "apply", "--restore", backup, "--dry-run"), "1 to create")
	wantText(t, wantExit(t, f, 0, "export", "--backup", backup, "--force"), "Wrote 0 links")
	wantExit(t, f, 0, "export", "--backup", backup)
}
