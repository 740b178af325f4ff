package httpapi

import (
	_ "embed"
	"net/http"

	"github.com/turnout-edge/turnout/origin/tokens"
)

//go:embed openapi.yaml
var openAPI []byte

// route is one operation of openapi.yaml; a test holds the two together.
type route struct {
	pattern string
	// needs lets a request be refused before its body is read. The operation checks it too.
	needs  tokens.Access
	bulk   bool
	handle func(http.ResponseWriter, *request) error
	// parameters are all that its query may have.
	parameters []string
}

func (h *Handler) routes() []route {
	const read, write = tokens.Read, tokens.Write
	ofLink := []string{"domain", "pattern", "message", "force", "dry_run", "clicks"}
	ofCreate := append([]string{"slug_length"}, ofLink...)
	ofStats := []string{
		"domain", "link", "tag", "by", "since", "until", "timezone", "interval", "include_bots", "limit", "repeat_window",
	}
	ofApply := []string{"owner", "adopt", "overwrite", "max_deletes", "dry_run", "message", "force", "base", "verbatim"}
	ofUndo := []string{"dry_run", "message", "force", "max_deletes", "specs", "clicks"}
	ofName := []string{"domain", "pattern"}
	return []route{
		{"GET /v1/links", read, false, h.list, []string{"domain", "owner", "q", "tag", "sort", "limit", "cursor"}},
		{"POST /v1/links", write, false, h.create, ofCreate},
		{"GET /v1/links/{slug}", read, false, h.get, ofName},
		{"PUT /v1/links/{slug}", write, false, h.put, ofLink},
		{"PATCH /v1/links/{slug}", write, false, h.patch, ofLink},
		{"DELETE /v1/links/{slug}", write, false, h.delete, ofLink},
		{"POST /v1/links/{slug}/purge", write, false, h.written(h.origin.Purge), ofLink},
		{"POST /v1/links/{slug}/warm", write, false, h.written(h.origin.Warm), ofLink},
		{"POST /v1/links/{slug}/block", write, false, h.written(h.origin.Block), ofLink},
		{"DELETE /v1/links/{slug}/block", write, false, h.written(h.origin.Unblock), ofLink},
		{"POST /v1/links/{slug}/erase", write, true, h.written(h.origin.Erase), ofLink},
		{"GET /v1/stats", read, true, h.stats, ofStats},
		{"POST /v1/stats", read, true, h.printStats, append([]string{"format", "conversions"}, ofStats...)},
		{"GET /v1/links/{slug}/cache-status", read, false, h.cacheStatus, ofName},
		{"GET /v1/status", read, false, h.status, []string{"revision", "live_at"}},
		{"POST /v1/plan", read, true, h.plan, nil},
		{"POST /v1/apply", write, true, h.apply, ofApply},
		{"GET /v1/revisions", read, false, h.revisions, []string{"slug", "pattern", "domain", "author", "limit", "cursor"}},
		{"POST /v1/revisions/{revision}/revert", write, true, h.revert, ofUndo},
		{"GET /v1/backup", read, true, h.backup, []string{"domain"}},
		{"POST /v1/restore", write, true, h.restore, ofUndo},
	}
}
