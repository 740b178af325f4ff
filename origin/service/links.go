package service

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

const (
	revisionHeader = "Turnout-Revision"
	// warningHeaders keeps the headers of a reply within what proxies pass on.
	warningHeaders = 5
)

// randomSlug has 40 bits, and reads the same in any letter case.
func randomSlug() string { return strings.ToLower(rand.Text()[:8]) }

func notFound(id store.ID) error {
	return refusal(http.StatusNotFound, "there is no link %s", api.ID(id))
}

// readLink reads a body that is a link, or a patch to one.
func readLink(r *http.Request) (link api.Link, err error) {
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &link)
	}
	if err != nil {
		return link, unreadable(err)
	}
	return link, nil
}

// checkNamed checks that a slug or domain in the body is the URL's.
func checkNamed(r *http.Request, link api.Link, id store.ID) error {
	written := api.ID{Domain: cmp.Or(link.Domain, id.Domain), Slug: cmp.Or(link.Slug, id.Slug)}
	if named, err := parseID(r, written, api.ID(id).IsPattern()); err != nil || named != id {
		return refusal(http.StatusUnprocessableEntity,
			"the body's slug or domain is not the URL's; select a domain with ?domain=")
	}
	return nil
}

func etag(link *store.Link) string { return strconv.Quote(link.Digest) }

// matches reports whether an If-Match or If-None-Match header names the link.
func matches(header string, link *store.Link) bool {
	for tag := range strings.SplitSeq(header, ",") {
		tag = strings.TrimSpace(tag)
		if link != nil && (tag == "*" || strings.TrimPrefix(tag, "W/") == etag(link)) {
			return true
		}
	}
	return false
}

// current returns the link that a request is about to change, or nil if there is
// none. It fails unless the request's preconditions hold.
func current(r *http.Request, tx store.Tx, id store.ID) (*store.Link, error) {
	link, err := findLink(r.Context(), tx, id)
	if err != nil {
		return nil, err
	}
	if wanted := r.Header.Get("If-Match"); wanted != "" && !matches(wanted, link) {
		return nil, refusal(http.StatusPreconditionFailed, "the link is not as If-Match expects; read it again")
	}
	if matches(r.Header.Get("If-None-Match"), link) {
		return nil, refusal(http.StatusPreconditionFailed, "the link %s already exists", api.ID(id))
	}
	return link, nil
}

// content is given the stored link, or nil, and returns the new body.
type content func(before *store.Link) ([]byte, error)

// save creates or replaces one link. once is nil unless the request may be a repeat.
func (s *Service) save(w http.ResponseWriter, r *http.Request, id store.ID, once *attempt, body content) error {
	job, err := s.newWrite(r, api.KindEdit)
	if err != nil {
		return err
	}
	var reply *answer
	err = s.commit(r.Context(), job, func(tx store.Tx) error {
		if reply, err = once.recall(r.Context(), tx); reply != nil || err != nil {
			return err
		}
		if reply, err = s.saveIn(r, tx, job, id, body); err != nil {
			return err
		}
		return once.remember(r.Context(), tx, reply)
	})
	if err != nil {
		return err
	}
	maps.Copy(w.Header(), reply.Header)
	return respond(w, reply.Status, reply.Body)
}

func (s *Service) saveIn(r *http.Request, tx store.Tx, job *write, id store.ID, body content) (*answer, error) {
	before, err := current(r, tx, id)
	if err != nil {
		return nil, err
	}
	spec, err := body(before)
	if err != nil {
		return nil, err
	}
	d, problems := s.compile(id, spec, false, job.gaps)
	if problems != nil {
		return nil, refuseProblems(http.StatusUnprocessableEntity, problems...)
	}
	d.Owner = api.Owner
	d.EditedBy = job.note.Author
	if before != nil {
		d.Owner = before.Owner
	}
	job.replace(before, d)
	if err := s.change(r.Context(), tx, job); err != nil {
		return nil, err
	}
	result := before
	if job.edits.Len() > 0 {
		result = &d.Link
	}
	links := newFinder(r.Context(), tx, s.Compiler, job.scope)
	if before == nil {
		job.warnings.add(hiddenBy(links, d.Link)...)
	}
	warnings, err := s.check(links, d.Link)
	if err != nil {
		return nil, err
	}
	job.warnings.add(warnings...)
	link := apiLink(result)
	link.Warnings = job.warnings.listed
	if id.Domain != "" && id.Slug != rules.NotFoundSlug && !api.ID(id).IsPattern() {
		link.URL = "https://" + id.Domain + rules.EscapeSlug(id.Slug)
	}
	reply := &answer{Status: http.StatusOK, Header: http.Header{}}
	reply.Header.Set("ETag", etag(result))
	reply.Header.Set(revisionHeader, strconv.FormatInt(tx.Head().Revision, 10))
	if before == nil {
		reply.Status = http.StatusCreated
		reply.Header.Set("Location", locationOf(id))
	}
	reply.Body, err = link.MarshalJSON()
	return reply, err
}

func locationOf(id store.ID) string {
	query := url.Values{}
	if id.Domain != "" {
		query.Set("domain", id.Domain)
	}
	if api.ID(id).IsPattern() {
		query.Set("pattern", "true")
	}
	return strings.TrimSuffix("/v1/links/"+url.PathEscape(id.Slug)+"?"+query.Encode(), "?")
}

func apiLink(link *store.Link) api.Link {
	return api.Link{
		Spec: link.Spec,
		Meta: api.Meta{ID: api.ID(link.ID), Owner: link.Owner, Revision: link.Revision, UpdatedAt: link.UpdatedAt.UTC()},
	}
}

func (s *Service) create(w http.ResponseWriter, r *http.Request) error {
	link, err := readLink(r)
	if err != nil {
		return err
	}
	id, err := parseID(r,
		api.ID{Domain: cmp.Or(r.URL.Query().Get("domain"), link.Domain), Slug: cmp.Or(link.Slug, randomSlug())},
		saysPattern(link.Spec),
	)
	if err != nil {
		return err
	}
	if domain, err := rules.ParseDomain(link.Domain); err != nil || domain != "" && domain != id.Domain {
		return refusal(http.StatusUnprocessableEntity, "the body's domain is not the URL's")
	}
	once, err := attemptOf(r, id.Domain, link)
	if err != nil {
		return err
	}
	return s.save(w, r, id, once, func(before *store.Link) ([]byte, error) {
		if before != nil {
			return nil, refuseProblems(http.StatusConflict,
				api.Problem{Link: api.ID(id), Field: "slug", Message: "this link already exists"})
		}
		return link.Spec, nil
	})
}

func (s *Service) put(w http.ResponseWriter, r *http.Request) error {
	link, err := readLink(r)
	if err != nil {
		return err
	}
	id, err := parseID(r, inURL(r), saysPattern(link.Spec) || queryOf(r).on("pattern"))
	if err != nil {
		return err
	}
	if err := checkNamed(r, link, id); err != nil {
		return err
	}
	return s.save(w, r, id, nil, func(*store.Link) ([]byte, error) { return link.Spec, nil })
}

func (s *Service) patch(w http.ResponseWriter, r *http.Request) error {
	id, err := s.idOf(r)
	if err != nil {
		return err
	}
	patch, err := readLink(r)
	if err != nil {
		return err
	}
	if err := checkNamed(r, patch, id); err != nil {
		return err
	}
	return s.save(w, r, id, nil, func(before *store.Link) ([]byte, error) {
		if before == nil {
			return nil, notFound(id)
		}
		merged, err := jsonpatch.MergePatch(before.Spec, patch.Spec)
		if err != nil {
			return nil, unreadable(err)
		}
		return merged, nil
	})
}

// editExisting serves the routes that take no body.
func (s *Service) editExisting(
	w http.ResponseWriter,
	r *http.Request,
	kind api.Kind,
	edit func(before *store.Link) store.Edit,
) (*write, error) {
	id, err := s.idOf(r)
	if err != nil {
		return nil, err
	}
	job, err := s.newWrite(r, kind)
	if err != nil {
		return nil, err
	}
	err = s.commit(r.Context(), job, func(tx store.Tx) error {
		before, err := current(r, tx, id)
		if err != nil || before == nil {
			return cmp.Or(err, notFound(id))
		}
		job.add(edit(before))
		return s.change(r.Context(), tx, job)
	})
	if err == nil {
		w.Header().Set(revisionHeader, strconv.FormatInt(job.revision, 10))
	}
	return job, err
}

func (s *Service) delete(w http.ResponseWriter, r *http.Request) error {
	job, err := s.editExisting(w, r, api.KindEdit,
		func(before *store.Link) store.Edit { return store.Edit{Before: before} })
	if err != nil {
		return err
	}
	for _, warning := range job.warnings.listed[:min(len(job.warnings.listed), warningHeaders)] {
		summary, _, _ := strings.Cut(warning.String(), "\n")
		w.Header().Add("Turnout-Warning", fmt.Sprintf("%+.200q", summary))
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// touch writes a link again, unchanged. The new revision makes every POP refetch
// it, past both its memory and Redis.
func (s *Service) touch(w http.ResponseWriter, r *http.Request, kind api.Kind) error {
	job, err := s.editExisting(w, r, kind, func(before *store.Link) store.Edit {
		return store.Edit{Before: before, After: new(*before), Warm: kind == api.KindWarm}
	})
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, job.written())
}

func (s *Service) warm(w http.ResponseWriter, r *http.Request) error {
	return s.touch(w, r, api.KindWarm)
}

func (s *Service) purge(w http.ResponseWriter, r *http.Request) error {
	if !s.purges.Allow() {
		return refusal(http.StatusTooManyRequests, "purges are limited to %d a second; a changed link needs none",
			purgesPerSecond)
	}
	return s.touch(w, r, api.KindPurge)
}
