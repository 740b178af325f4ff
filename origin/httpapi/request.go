package httpapi

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/service"
)

// request is one whose token is known, and whose query has passed parseQuery.
type request struct {
	*http.Request
	caller service.Caller
	query  url.Values
}

func (r *request) on(name string) bool { return r.query.Get(name) == "true" }

// text returns nil if the parameter is not given.
func (r *request) text(name string) *string {
	if !r.query.Has(name) {
		return nil
	}
	return new(r.query.Get(name))
}

// number returns nil if the parameter is not given.
func number[T int | int64](r *request, name string) *T {
	n, err := strconv.ParseInt(r.query.Get(name), 10, 64)
	if err != nil {
		return nil
	}
	return new(T(n))
}

// ref returns the link that the URL names in its path.
func (r *request) ref() service.Ref {
	if slug := r.PathValue("slug"); slug != rootSlug {
		return r.refTo(slug)
	}
	return r.refTo("/")
}

func (r *request) refTo(slug string) service.Ref {
	ref := service.Ref{ID: api.ID{Domain: r.query.Get("domain"), Slug: slug}}
	if r.query.Has("pattern") {
		ref.Pattern = new(r.on("pattern"))
	}
	return ref
}

func (r *request) page() service.Page {
	return service.Page{Domain: r.text("domain"), Limit: number[int](r, "limit"), Cursor: r.query.Get("cursor")}
}

func (r *request) write() api.Write {
	return api.Write{
		Message:    r.query.Get("message"),
		DryRun:     r.on("dry_run"),
		Replay:     r.on("clicks"),
		Force:      r.on("force"),
		MaxDeletes: number[int](r, "max_deletes"),
	}
}

func (r *request) edit() service.Edit {
	return service.Edit{
		Write:          r.write(),
		IfMatch:        r.versions("If-Match"),
		IfNoneMatch:    r.versions("If-None-Match"),
		SlugLength:     number[int](r, "slug_length"),
		IdempotencyKey: r.Header.Get("Idempotency-Key"),
	}
}

// versions reads a header that lists ETags. It returns nil if there is none.
func (r *request) versions(header string) *service.Versions {
	list := r.Header.Get(header)
	if list == "" {
		return nil
	}
	versions := &service.Versions{}
	for tag := range strings.SplitSeq(list, ",") {
		tag = strings.TrimSpace(tag)
		versions.Any = versions.Any || tag == "*"
		tag = strings.TrimPrefix(tag, "W/")
		if digest := strings.Trim(tag, `"`); tag == strconv.Quote(digest) {
			versions.Digests = append(versions.Digests, digest)
		}
	}
	return versions
}
