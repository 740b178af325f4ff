package httpapi

import (
	"context"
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
	search := service.Search{
		Owner: r.text("owner"), Text: r.query.Get("q"), Tag: r.query.Get("tag"), Sort: r.query.Get("sort"),
	}
	list, err := h.origin.List(r.Context(), r.caller, search, r.page())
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
	links, many, err := readLinks(r)
	if err != nil {
		return err
	}
	if !many {
		saved, err := h.origin.Create(r.Context(), r.caller, r.query.Get("domain"), links[0], r.edit())
		return respondSaved(w, saved, err)
	}
	created, revision, err := h.origin.CreateMany(r.Context(), r.caller, r.query.Get("domain"), links, r.edit())
	if err != nil {
		return err
	}
	setRevision(w, revision)
	if r.on("dry_run") {
		return respond(w, http.StatusOK, created)
	}
	return respond(w, http.StatusCreated, created)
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
	if !saved.Created || saved.Link.Effect != nil { // a dry run creates nothing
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
	if r.on("dry_run") {
		return respond(w, http.StatusOK, written)
	}
	for _, warning := range written.Warnings[:min(len(written.Warnings), warningHeaders)] {
		summary, _, _ := strings.Cut(warning.String(), "\n")
		w.Header().Add("Turnout-Warning", fmt.Sprintf("%+.200q", summary))
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// linkOperation is one that takes no body, and returns no link.
type linkOperation func(context.Context, service.Caller, service.Ref, service.Edit) (api.Written, error)

func (*Handler) written(operation linkOperation) func(http.ResponseWriter, *request) error {
	return func(w http.ResponseWriter, r *request) error {
		written, err := operation(r.Context(), r.caller, r.ref(), r.edit())
		if err == nil {
			setRevision(w, written.Revision)
		}
		return respondOK(w, written, err)
	}
}

func (h *Handler) cacheStatus(w http.ResponseWriter, r *request) error {
	status, err := h.origin.CacheStatus(r.Context(), r.caller, r.ref())
	return respondOK(w, status, err)
}
