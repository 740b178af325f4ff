//go:build unix

package httpapi_test

import (
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
)

func TestHistory(t *testing.T) {
	runOnOneDatabase(t, map[string]func(*testing.T, testOrigin){
		"revisions say who, why and what":           revisionsAreListed,
		"a link's versions come in pages":           linkVersions,
		"a revert puts back links and owners":       revertsAdoptionAndPrune,
		"a revert refuses what it would lose":       revertRefusals,
		"old revisions are trimmed":                 trimming,
		"a restore puts back exactly the backup":    restores,
		"a backup without marks has them derived":   backupWithoutMarks,
		"a write of many batches is one revision":   manyBatches,
		"a damaged backup stores nothing":           damagedBackups,
		"an apply with an outdated plan is refused": concurrentPrunes,
		"a broken upload stores nothing":            brokenUploads,
	})
}

func revisionsAreListed(t *testing.T, o testOrigin) {
	o.as(ciToken).send("POST", "/v1/apply?owner=files&message=Spring+sale",
		o.operation("", "a", linkTo(1))+o.operation("x.test", "b", linkTo(1)), 200)
	o.send("PUT", "/v1/links/a", linkTo(2), 200)
	o.send("POST", "/v1/links/a/purge", "", 200)
	o.send("POST", "/v1/apply?owner=files&dry_run=true", o.operation("", "c", linkTo(1)), 200)
	o.send("DELETE", "/v1/links/a?message=Over", "", 204)
	var got []string
	for _, r := range o.history("").Revisions {
		got = append(got,
			fmt.Sprintf("%d %s %s %q %v %d", r.Revision, r.Kind, r.Author, r.Message, r.Counts, len(r.Changes)))
	}
	equal(t, "the history", got, []string{
		`4 edit token "Over" {0 0 1} 1`, `3 purge token "" {0 0 0} 0`, `2 edit token "" {0 1 0} 1`,
		`1 apply ci "Spring sale" {2 0 0} 2`,
	})
	equal(t, "a second page", o.history("?cursor=" + o.history("?limit=3").Next).Revisions[0].Revision, 1)
	equal(t, "one domain's", len(o.history("?domain=x.test").Revisions), 1)
	o.send("PUT", "/v1/links/a?message=%00", linkTo(1), 400)
}

func linkVersions(t *testing.T, o testOrigin) {
	for _, n := range []int{1, 2, 0, 3, 4} {
		if n == 0 {
			o.send("DELETE", "/v1/links/a", "", 204)
			continue
		}
		o.send("PUT", "/v1/links/a", linkTo(n), 200, 201)
		o.send("PUT", "/v1/links/other", linkTo(n), 200, 201)
	}
	number := func(v *api.Version) int {
		if v == nil {
			return 0
		}
		return numberIn(string(v.Link))
	}
	for _, limit := range []string{"1", "2", "9"} {
		got := ""
		for page := (api.History{Next: "0"}); page.Next != ""; {
			page = o.history("?slug=a&limit=" + limit + "&cursor=" + page.Next)
			for _, r := range page.Revisions {
				got += fmt.Sprintf("%d>%d ", number(r.Changes[0].Before), number(r.Changes[0].After))
			}
		}
		equal(t, "the versions in pages of "+limit, got, "3>4 0>3 2>0 1>2 0>1 ")
	}
	holds(t, o.send("GET", "/v1/revisions?slug=never", "", 200).Body.String(), `"revisions":[]`)
}

func revertsAdoptionAndPrune(t *testing.T, o testOrigin) {
	o.send("PUT", "/v1/links/a", `{"to":"https://example.com/1","aliases":["alias"]}`, 201)
	o.send("PUT", "/v1/links/b", linkTo(1), 201)
	o.send("POST", "/v1/apply?owner=files&adopt=true", o.operation("", "b", linkTo(1))+
		o.operation("", "a", `{"to":"https://example.com/2","aliases":["alias"]}`)+o.operation("", "c", linkTo(1)), 200)
	o.send("POST", "/v1/apply?owner=files", o.operation("", "a", "")+o.operation("", "b", ""), 200)

	plan := decode[api.Written](o.send("POST", "/v1/revisions/4/revert?dry_run=true&specs=true", "", 200))
	equal(t, "the dry run's counts", plan.Counts, api.Counts{Added: 2})
	equal(t, "what it would put back", numberIn(string(plan.Changes[0].After.Link)), 2)
	equal(t, "after the dry run", o.state(), "c=1(files)")

	o.send("POST", "/v1/revisions/4/revert", "", 200)
	o.send("POST", "/v1/links/c/purge", "", 200)
	o.send("POST", "/v1/revisions/3/revert?max_deletes=0", "", 409)
	o.send("POST", "/v1/revisions/3/revert?message=Oops", "", 200)
	equal(t, "after both reverts", o.state(), "a=1(api) b=1(api)")
	o.send("PUT", "/v1/links/alias", linkTo(9), 409)
	newest := o.history("").Revisions[0]
	equal(t, "the revert", fmt.Sprintln(newest.Reverts, newest.Message, newest.Counts), "3 Oops {0 2 1}\n")
	o.send("POST", "/v1/revisions/7/revert", "", 200)
	equal(t, "after reverting the revert", o.state(), "a=2(files) b=1(files) c=1(files)")
}

func revertRefusals(t *testing.T, o testOrigin) {
	o.send("PUT", "/v1/links/a", linkTo(1), 201)
	o.send("PUT", "/v1/links/a", linkTo(2), 200)
	o.send("PUT", "/v1/links/a", linkTo(3), 200)
	holds(t, o.send("POST", "/v1/revisions/2/revert", "", 409).Body.String(), "a: it has changed since revision 2")
	o.send("POST", "/v1/revisions/2/revert?force=true", "", 200)
	equal(t, "after force", o.state(), "a=1(api)")
	o.send("POST", "/v1/revisions/9/revert", "", 404)
	o.send("POST", "/v1/revisions/x/revert", "", 400)

	o.send("PUT", "/v1/links/b", testOf("/a"), 201)
	o.send("DELETE", "/v1/links/b", "", 204)
	o.send("PUT", "/v1/links/a", linkTo(2), 200)
	holds(t, o.send("POST", "/v1/revisions/6/revert", "", 422).Body.String(), "tests[0]")
}

// testOf returns a link whose test expects a path to lead where linkTo(1) does.
func testOf(path string) string {
	return fmt.Sprintf(`{"to":"https://example.com/0","tests":[{"request":{"path":%q},"expect":%s}]}`, path, linkTo(1))
}

func trimming(t *testing.T, o testOrigin) {
	o.send("PUT", "/v1/links/a", linkTo(1), 201)
	o.send("PUT", "/v1/links/a", linkTo(2), 200)
	o.db.Exec("UPDATE turnout_revisions SET made_at = made_at - interval '2 hours' WHERE revision = 1")
	startOriginOn(t, o.db, o.redis, time.Hour)
	eventually(t, "one revision is left", func() bool { return len(o.history("").Revisions) == 1 })
	o.send("POST", "/v1/revisions/1/revert", "", 410)
	o.send("POST", "/v1/revisions/2/revert", "", 200)
	equal(t, "the links", o.state(), "a=1(api)")
}

func restores(t *testing.T, o testOrigin) {
	o.send("POST", "/v1/apply?owner=files", o.operation("", "a", linkTo(1))+o.operation("x.test", "b", linkTo(1)), 200)
	o.send("PUT", "/v1/links/tested", testOf("/a"), 201)
	o.send("PUT", "/v1/links/a", `{"to":"https://example.com/2?a=<1>&b=é"}`, 200)
	links := func(backup string) string {
		_, afterHeader, _ := strings.Cut(backup, "\n")
		return afterHeader
	}
	backup := o.send("GET", "/v1/backup", "", 200).Body.String()
	ofDomain := o.send("GET", "/v1/backup?domain=x.test", "", 200).Body.String()

	o.send("DELETE", "/v1/links/tested", "", 204)
	o.send("PUT", "/v1/links/new", linkTo(1), 201)
	o.send("POST", "/v1/apply?owner=other&adopt=true", o.operation("x.test", "b", linkTo(1)), 200)
	o.send("POST", "/v1/restore?dry_run=true", backup, 200)
	o.send("POST", "/v1/restore", ofDomain, 200)
	equal(t, "after restoring one domain", o.state(), "a=2(files) new=1(api) x.test/b=1(files)")

	savedOnWindows := "\ufeff" + strings.ReplaceAll(backup, "\n", "\r\n") + "\r\n"
	written := decode[api.Written](o.send("POST", "/v1/restore", savedOnWindows, 200))
	equal(t, "the counts", written.Counts, api.Counts{Added: 1, Deleted: 1})
	holds(t, fmt.Sprint(written.Warnings), "tested: tests[0]")
	equal(t, "a new backup", links(o.send("GET", "/v1/backup", "", 200).Body.String()), links(backup))
	equal(t, "a second restore", decode[api.Written](o.send("POST", "/v1/restore", backup, 200)).Revision,
		written.Revision)
}

func backupWithoutMarks(t *testing.T, o testOrigin) {
	o.send("POST", "/v1/restore", string(must(os.ReadFile("testdata/without-marks.backup"))), 200)
	equal(t, "links", len(o.links("")), 7)
	const apply = "/v1/apply?owner=files"
	holds(t, o.send("POST", apply, o.operation("go.example.com", "edited", linkTo(1)), 409).Body.String(), "by support")
	o.send("POST", apply, o.operation("go.example.com", "overwritten", linkTo(1)), 200)
	o.send("POST", apply+"&overwrite=true", o.operation("go.example.com", "edited", linkTo(1)), 200)
}

func manyBatches(t *testing.T, o testOrigin) {
	const count = 2100
	var lines strings.Builder
	for i := range count { // each test needs the link after it, which may come in a later batch
		fmt.Fprintf(&lines, `{"slug":"l%d","link":{"to":"https://example.com/1","tests":[{"request":{"path":"/l%d"},`+
			`"expect":"https://example.com/1"}]}}`+"\n", i, (i+1)%count)
	}
	broken := strings.Replace(lines.String(), `"/l0"`, `"/none"`, 1)
	holds(t, o.send("POST", "/v1/apply?owner=files", broken, 422).Body.String(), "l2099: tests[0]")
	o.send("POST", "/v1/apply?owner=files", lines.String(), 200)
	backup := o.send("GET", "/v1/backup", "", 200).Body.String()
	undone := decode[api.Written](o.send("POST", "/v1/revisions/1/revert?max_deletes=2100", "", 200))
	equal(t, "the revert's changes", len(undone.Changes), count)
	plan := decode[api.Plan](o.send("POST", "/v1/plan", `{"links":[],"owner":"files","settle":true}`, 200))
	equal(t, "the marks to settle", len(plan.Steps), count)
	restored := decode[api.Written](o.send("POST", "/v1/restore", backup, 200))
	equal(t, "the restore", fmt.Sprint(restored.Revision, restored.Counts), "3 {2100 0 0}")
}

func damagedBackups(t *testing.T, o testOrigin) {
	o.send("PUT", "/v1/links/a", linkTo(1), 201)
	o.send("PUT", "/v1/links/b", linkTo(1), 201)
	backup := o.send("GET", "/v1/backup", "", 200).Body.String()
	o.send("PUT", "/v1/links/c", linkTo(1), 201)
	for end := range len(backup) - 1 {
		o.send("POST", "/v1/restore", backup[:end], 400)
	}
	lines := strings.SplitAfter(backup, "\n")
	for body, cause := range map[string]string{
		"links:\n  a: https://example.com\n": "not a backup",
		lines[0] + lines[1]:                  "cut short",
		lines[0] + lines[1] + lines[3]:       "as many lines",
		backup + backup:                      "follows its end",
		`{"turnout_backup":{"format":2}}`:    "format 2",
	} {
		holds(t, o.send("POST", "/v1/restore", body, 400).Body.String(), cause)
	}
	equal(t, "the links", o.state(), "a=1(api) b=1(api) c=1(api)")
}

func concurrentPrunes(t *testing.T, o testOrigin) {
	o.send("POST", "/v1/apply?owner=files&base=0", o.operation("", "a", linkTo(1)), 200)
	holds(t, o.send("POST", "/v1/apply?owner=files&base=0", o.operation("", "b", linkTo(1)), 409).Body.String(),
		"apply again")
	o.send("POST", "/v1/apply?owner=other&base=0", o.operation("", "c", linkTo(1)), 200)
	o.as(ciToken).send("PUT", "/v1/links/a", linkTo(2), 200)
	o.send("POST", "/v1/apply?owner=files&base=1", o.operation("", "b", linkTo(1)), 200)

	o.send("POST", "/v1/links/a/warm", "", 200)
	steps := decode[api.Plan](o.send("POST", "/v1/plan", `{"owner":"files","brief":true}`, 200)).Steps
	equal(t, "who edited each", []string{steps[0].EditedBy, steps[1].EditedBy}, []string{"ci", ""})
	equal(t, "the specs in a brief plan", []string{string(steps[0].Link), string(steps[1].Link)}, []string{linkTo(2), ""})
	steps = decode[api.Plan](o.send("POST", "/v1/plan", `{"owner":"files"}`, 200)).Steps
	equal(t, "the spec in a full plan", string(steps[1].Link), linkTo(1))
}

func brokenUploads(t *testing.T, o testOrigin) {
	o.send("PUT", "/v1/links/kept", linkTo(1), 201)
	first := o.operation("", "a", linkTo(1))
	body := io.MultiReader(strings.NewReader(first), iotest.ErrReader(io.ErrUnexpectedEOF))
	request := httptest.NewRequestWithContext(t.Context(), "POST", "/v1/apply?owner=files", body)
	request.Header = o.header
	response := httptest.NewRecorder()
	o.handler.ServeHTTP(response, request)
	equal(t, "the status of a broken connection", response.Code, 400)
	o.send("POST", "/v1/apply?owner=files", first+`{"slug":"b"`, 400)
	o.send("POST", "/v1/apply?owner=files", first+`{"slug":"b","lnik":{}}`, 400)
	o.send("POST", "/v1/apply?owner=files", first+`{"slug":"b","link":null}`, 422)
	o.send("POST", "/v1/apply?owner=files", first+first, 422)
	equal(t, "the links", o.state(), "kept=1(api)")
}
