//go:build linux

package soak

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin/api"
)

// round is the number of steps from one backup to the next. It is restored halfway.
const round = 100

var editedSlugs = func() (slugs []string) {
	for i := range editedLinks {
		slugs = append(slugs, fmt.Sprint("edited-", i))
	}
	return slugs
}()

func editedSlug(random *rand.Rand) string { return editedSlugs[random.IntN(editedLinks)] }

// editor makes every write, so that each link's writes are sent in order.
type editor struct {
	*soak
	random *rand.Rand
	steps  int
	// backup is "" until one has been taken, and backedUp is what it must hold.
	backup   string
	backedUp state
}

func (s *soak) newEditor() *editor { return &editor{soak: s, random: rand.New(rand.NewPCG(1, 0))} }

func (e *editor) step() {
	e.steps++
	switch e.steps % round {
	case round / 4:
		e.takeBackup()
	case 3 * round / 4:
		e.restore()
	default:
		e.edit()
	}
}

// edit writes or deletes one link, and now and then reverts that.
func (e *editor) edit() {
	slug := editedSlug(e.random)
	method := http.MethodPut
	location := fmt.Sprintf("https://example.com/%s/%d", slug, e.steps)
	if e.random.IntN(10) == 0 {
		method, location = http.MethodDelete, notFound
	}
	before := e.history.present(slug)
	revision := e.write(state{slug: {location}}, method, "/v1/links/"+slug, fmt.Sprintf(`{"to": %q}`, location))
	if revision == 0 {
		return
	}
	e.edits.Add(1)
	if e.random.IntN(5) == 0 &&
		e.write(before, http.MethodPost, fmt.Sprintf("/v1/revisions/%d/revert", revision), "") > 0 {
		e.reverts.Add(1)
	}
}

func (e *editor) takeBackup() {
	answer := e.fleet.API(http.MethodGet, "/v1/backup", "")
	if answer.Status == http.StatusOK && strings.Contains(answer.Body, `{"end":`) {
		e.backup = answer.Body
		e.backedUp = e.history.present(editedSlugs...)
	}
}

func (e *editor) restore() {
	if e.backup != "" && e.write(e.backedUp, http.MethodPost, "/v1/restore", e.backup) > 0 {
		e.restores.Add(1)
	}
}

// write sends a request that should leave links in this state. It returns the
// revision, or 0 if none is known.
func (e *editor) write(result state, method, path, body string) int64 {
	e.history.begin(result)
	answer := e.fleet.API(method, path, body)
	revision := revisionOf(answer)
	switch {
	case revision > 0:
		e.history.confirm(result, revision)
	case answer.Status/100 == 4 || strings.Contains(answer.Body, "connection refused"):
		e.history.forget(result)
	default:
		e.unsure.Add(1)
	}
	return revision
}

func revisionOf(answer servers.Response) int64 {
	if revision, err := strconv.ParseInt(answer.Header.Get("Turnout-Revision"), 10, 64); err == nil {
		return revision
	}
	var written api.Written
	if answer.Status != http.StatusOK || json.Unmarshal([]byte(answer.Body), &written) != nil {
		return 0
	}
	return written.Revision
}
