package service

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

const maxPage = 5000

// findLink returns a link with its spec, or nil.
func findLink(ctx context.Context, view store.Reader, id store.ID) (*store.Link, error) {
	found, err := view.Links(ctx, []store.ID{id}, true)
	return found[id], err
}

func (s *Service) get(w http.ResponseWriter, r *http.Request) error {
	id, err := s.idOf(r)
	if err != nil {
		return err
	}
	var link *store.Link
	err = s.Store.Read(r.Context(), func(view store.Reader) error {
		link, err = findLink(r.Context(), view, id)
		return err
	})
	if err != nil || link == nil {
		return cmp.Or(err, notFound(id))
	}
	w.Header().Set("ETag", etag(link))
	if matches(r.Header.Get("If-None-Match"), link) {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	return respond(w, http.StatusOK, apiLink(link))
}

func (s *Service) list(w http.ResponseWriter, r *http.Request) error {
	filter, err := parseFilter(r)
	if err != nil {
		return err
	}
	filter.Limit++ // one more shows whether there is a next page
	filter.Specs = true
	var links []store.Link
	err = s.Store.Read(r.Context(), func(view store.Reader) error {
		links, err = view.List(r.Context(), filter)
		return err
	})
	if err != nil {
		return err
	}
	page := api.List{Links: []api.Link{}}
	if len(links) == filter.Limit {
		links = links[:len(links)-1]
		last := links[len(links)-1]
		page.Next = base64.RawURLEncoding.EncodeToString([]byte(last.Domain + "/" + last.Slug))
	}
	for i := range links {
		page.Links = append(page.Links, apiLink(&links[i]))
	}
	return respond(w, http.StatusOK, page)
}

func parseFilter(r *http.Request) (filter store.Filter, err error) {
	query := queryOf(r)
	if filter.Limit, err = query.limit(100, maxPage); err != nil {
		return filter, err
	}
	after, err := base64.RawURLEncoding.DecodeString(query.Get("cursor"))
	if err != nil || !store.ValidText(string(after)) {
		return filter, refusal(http.StatusBadRequest, "cursor is the next of the page before")
	}
	filter.After.Domain, filter.After.Slug, _ = strings.Cut(string(after), "/")
	if query.Has("owner") {
		filter.Owner = new(query.Get("owner"))
	}
	filter.Scope, err = scopeOf(r)
	return filter, err
}

// cacheStatus also answers for an alias, and for a link that was just deleted.
func (s *Service) cacheStatus(w http.ResponseWriter, r *http.Request) error {
	id, err := s.idOf(r)
	if err != nil {
		return err
	}
	revision, err := s.Store.LastChange(r.Context(), origin.Key{Domain: id.Domain, Slug: rules.KeyOf(id.Slug)})
	if err != nil || revision == 0 {
		return cmp.Or(err, notFound(id))
	}
	return s.respondStatus(w, r, revision)
}

func (s *Service) status(w http.ResponseWriter, r *http.Request) error {
	revision, err := s.Store.Head(r.Context())
	if err != nil {
		return err
	}
	if wanted := queryOf(r).number("revision"); wanted != nil {
		revision = *wanted
	}
	return s.respondStatus(w, r, revision)
}

func (s *Service) respondStatus(w http.ResponseWriter, r *http.Request, revision int64) error {
	var sinceLive time.Duration
	if liveAt, err := time.Parse(time.RFC3339Nano, queryOf(r).Get("live_at")); err == nil {
		sinceLive = max(time.Since(liveAt), 0)
	}
	processes, err := s.Store.Processes(r.Context())
	if err != nil {
		return err
	}
	status := api.Status{Revision: revision, Propagated: true, POPs: []api.Process{}}
	for _, p := range processes {
		state := api.Current
		if !p.Reachable() {
			state = api.Unreachable
		} else if p.Revision < revision {
			state = api.Behind
		}
		awaited := p.Revision < revision && p.Silence-store.ReachableFor < sinceLive
		if awaited {
			status.Propagated = false
		}
		status.POPs = append(status.POPs, api.Process{
			POP: p.POP, Process: p.ID, State: state, Revision: p.Revision, LastHeard: p.SeenAt.UTC(), Awaited: awaited,
		})
	}
	return respond(w, http.StatusOK, status)
}
