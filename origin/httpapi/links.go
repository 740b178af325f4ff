package httpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/service"
)

const (
	revisionHeader = "Turnout-Revision"
	// warningHeaders keeps the headers of a reply within what proxies pass on.
	warningHeaders = 5
)

func (h *Handler) list(w http.ResponseWriter, r *request) error {
	list, err := h.origin.List(r.Context(), r.caller, r.text("owner"), r.page())
	return respondOK(w, list, err)
}

func (h *Handler) get(w http.ResponseWriter, r *request) error {
	link, digest, err := h.origin.Get(r.Context(), r.caller, r.ref())
	if err != nil {
		return err
	}
	w.Header().Set("ETag", strconv.Quote(digest))
	if r.versions("If-None-Match").Has(digest) {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	return respond(w, http.StatusOK, link)
}

func (h *Handler) create(w http.ResponseWriter, r *request) error {
	link, err := readLink(r)
	if err != nil {
		return err
	}
	saved, err := h.origin.Create(r.Context(), r.caller, r.query.Get("domain"), link, r.edit())
	return respondSaved(w, saved, err)
}

func (h *Handler) put(w http.ResponseWriter, r *request) error {
	link, err := readLink(r)
	if err != nil {
		return err
	}
	saved, err := h.origin.Put(r.Context(), r.caller, r.ref(), link, r.edit())
	return respondSaved(w, saved, err)
}

func (h *Handler) patch(w http.ResponseWriter, r *request) error {
	patch, err := readLink(r)
	if err != nil {
		return err
	}
	saved, err := h.origin.Patch(r.Context(), r.caller, r.ref(), patch, r.edit())
	return respondSaved(w, saved, err)
}

func respondSaved(w http.ResponseWriter, saved *service.Saved, err error) error {
	if err != nil {
		return err
	}
	w.Header().Set("ETag", strconv.Quote(saved.Digest))
	setRevision(w, saved.Revision)
	if !saved.Created {
		return respond(w, http.StatusOK, saved.Link)
	}
	w.Header().Set("Location", locationOf(saved.Link.ID))
	return respond(w, http.StatusCreated, saved.Link)
}

func setRevision(w http.ResponseWriter, revision int64) {
	w.Header().Set(revisionHeader, strconv.FormatInt(revision, 10))
}

func locationOf(id api.ID) string {
	query := url.Values{}
	if id.Domain != "" {
		query.Set("domain", id.Domain)
	}
	if id.IsPattern() {
		query.Set("pattern", "true")
	}
	return strings.TrimSuffix("/v1/links/"+url.PathEscape(id.Slug)+"?"+query.Encode(), "?")
}

func (h *Handler) delete(w http.ResponseWriter, r *request) error {
	written, err := h.origin.Delete(r.Context(), r.caller, r.ref(), r.edit())
	if err != nil {
		return err
	}
	setRevision(w, written.Revision)
	for _, warning := range written.Warnings[:min(len(written.Warnings), warningHeaders)] {
		summary, _, _ := strings.Cut(warning.String(), "\n")
		w.Header().Add("Turnout-Warning", fmt.Sprintf("%+.200q", summary))
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (h *Handler) warm(w http.ResponseWriter, r *request) error {
	written, err := h.origin.Warm(r.Context(), r.caller, r.ref(), r.edit())
	return respondWritten(w, written, err)
}

func (h *Handler) purge(w http.ResponseWriter, r *request) error {
	written, err := h.origin.Purge(r.Context(), r.caller, r.ref(), r.edit())
	return respondWritten(w, written, err)
}

func respondWritten(w http.ResponseWriter, written api.Written, err error) error {
	if err == nil {
		setRevision(w, written.Revision)
	}
	return respondOK(w, written, err)
}

func (h *Handler) cacheStatus(w http.ResponseWriter, r *request) error {
	status, err := h.origin.CacheStatus(r.Context(), r.caller, r.ref())
	return respondOK(w, status, err)
}
