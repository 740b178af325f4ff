package httpapi

import (
	"net/http"
	"strconv"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/service"
)

func (h *Handler) status(w http.ResponseWriter, r *request) error {
	liveAt, _ := time.Parse(time.RFC3339Nano, r.query.Get("live_at")) // zero if it is not given
	status, err := h.origin.Status(r.Context(), r.caller, number[int64](r, "revision"), liveAt)
	return respondOK(w, status, err)
}

func (h *Handler) plan(w http.ResponseWriter, r *request) error {
	var wanted api.PlanRequest
	plan, steps, err := h.origin.Plan(r.Context(), r.caller, &wanted, readPlanRequest(r.Body, &wanted))
	if err != nil {
		return err
	}
	return respondWithList(w, plan, "steps", steps)
}

func (h *Handler) apply(w http.ResponseWriter, r *request) error {
	batch := api.Batch{
		Write:     r.write(),
		Owner:     r.query.Get("owner"),
		Adopt:     r.on("adopt"),
		Overwrite: r.on("overwrite"),
		Base:      number[int64](r, "base"),
		Verbatim:  r.on("verbatim"),
	}
	written, err := h.origin.Apply(r.Context(), r.caller, batch, readLines[api.Operation](r.Body))
	return respondOK(w, written, err)
}

func (h *Handler) revisions(w http.ResponseWriter, r *request) error {
	var link *service.Ref
	if slug := r.text("slug"); slug != nil {
		link = new(r.refTo(*slug))
	}
	history, err := h.origin.Revisions(r.Context(), r.caller, link, r.query.Get("author"), r.page())
	return respondOK(w, history, err)
}

func (h *Handler) revert(w http.ResponseWriter, r *request) error {
	revision, err := strconv.ParseInt(r.PathValue("revision"), 10, 64)
	if err != nil {
		return api.Refusal(api.BadRequest, "a revision is a whole number")
	}
	done, err := h.origin.Revert(r.Context(), r.caller, revision, api.Rollback{Write: r.write(), Specs: r.on("specs")})
	if err != nil {
		return err
	}
	return respondWithList(w, done.Written, "changes", done.Changes)
}

func (h *Handler) restore(w http.ResponseWriter, r *request) error {
	lines := readLines[api.BackupLine](transform.NewReader(r.Body, unicode.BOMOverride(transform.Nop)))
	done, err := h.origin.Restore(r.Context(), r.caller, lines, api.Rollback{Write: r.write(), Specs: r.on("specs")})
	if err != nil {
		return err
	}
	return respondWithList(w, done.Written, "changes", done.Changes)
}

func (h *Handler) backup(w http.ResponseWriter, r *request) error {
	out := &backupWriter{response: w}
	err := h.origin.Backup(r.Context(), r.caller, r.text("domain"), out)
	if err != nil && out.started {
		h.origin.Log.Warn("a backup was cut short", "error", err)
		panic(http.ErrAbortHandler) // the status has been sent, so only a broken reply can tell the client
	}
	return err
}

// backupWriter starts the reply at its first write, so that an earlier error can still be a refusal.
type backupWriter struct {
	response http.ResponseWriter
	started  bool
}

func (b *backupWriter) Write(p []byte) (int, error) {
	if !b.started {
		b.started = true
		deadline := time.Now().Add(bulkTimeout)
		_ = http.NewResponseController(b.response).SetWriteDeadline(deadline) // a test's recorder has none
		b.response.Header().Set("Content-Type", "application/x-ndjson")
		b.response.Header().Set("X-Content-Type-Options", "nosniff")
	}
	return b.response.Write(p)
}
