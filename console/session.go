package console

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/history"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/rules/importers"
)

// rowsOnAPage is how many links the console lists at once.
const rowsOnAPage = 50

// session is the source of a person who has signed in. It reads only the links that a page needs.
type session struct {
	*Console
	caller service.Caller
}

// user lets the pages leave out what would only be refused.
type user struct {
	Name     string `json:"name"`
	CanWrite bool   `json:"canWrite"`
	Owner    string `json:"owner"`
	// IsLimited says that they have only the listed domains.
	IsLimited  bool     `json:"isLimited"`
	PublicPort string   `json:"publicPort"`
	Formats    []string `json:"formats"`
}

// told returns what the caller may be told of an operation's error, or nil for nil.
func (s *session) told(err error) error {
	if err == nil {
		return nil
	}
	return s.Origin.Refusal(err)
}

func (s *session) state(ctx context.Context) (pageState, error) {
	domains, err := s.Origin.Domains(ctx, s.caller)
	return pageState{
		snapshot: &snapshot{}, HasTraffic: s.Origin.Clicks != nil, HasHistory: true, Domains: domains,
		User: &user{
			Name: s.caller.Name, CanWrite: s.caller.Require(tokens.Write) == nil, Owner: s.caller.Owner,
			IsLimited: s.caller.Scope != nil, PublicPort: s.PublicPort, Formats: importers.Formats(),
		},
	}, s.told(err)
}

func (s *session) entryOf(link api.Link) (*entry, error) {
	e, err := compileEntry(s.Origin.Compiler, link.ID, link.Spec)
	e.meta = link.Meta
	e.name = link.String()
	return &e, err
}

func (s *session) list(ctx context.Context, query listQuery) (listing, error) {
	found := listing{Links: []string{}, Rows: []listed{}}
	if !store.ValidText(query.text + query.tag) {
		return found, api.Refusal(api.BadRequest, "a search is UTF-8 text")
	}
	page, err := s.Origin.List(ctx, s.caller, service.Search{Text: query.text, Tag: query.tag, Sort: query.sort},
		service.Page{Domain: query.domain, Limit: new(rowsOnAPage), Cursor: query.cursor})
	if err != nil {
		return found, s.told(err)
	}
	// People paste a short URL to find its link, and it holds the domain, which no search looks at.
	if strings.Contains(query.text, "/") && query.cursor == "" && query.tag == "" && query.domain == nil {
		if named, _, err := s.find(ctx, query.text); err == nil {
			others := slices.DeleteFunc(page.Links, func(link api.Link) bool { return link.ID == named.ID })
			page.Links = append([]api.Link{named}, others...)
		}
	}
	for _, link := range page.Links {
		e, err := s.entryOf(link)
		if err != nil {
			return found, err
		}
		found.add(e.listed())
	}
	found.Matches = len(found.Rows)
	found.Next = page.Next
	return found, nil
}

// candidatesOf puts first the links whose name is exactly the given one.
func candidatesOf(name string) []api.ID {
	all := history.Candidates(name)
	exact := slices.DeleteFunc(slices.Clone(all), func(id api.ID) bool { return id.String() != name })
	return append(exact, all...)
}

// find returns the link that a name or a short URL means, and its digest.
func (s *session) find(ctx context.Context, name string) (api.Link, string, error) {
	for _, id := range candidatesOf(name) {
		link, digest, err := s.Origin.Get(ctx, s.caller, service.Ref{ID: id, Pattern: new(id.IsPattern())})
		if err == nil || s.Origin.Refusal(err).Status == api.Unavailable {
			return link, digest, s.told(err)
		}
	}
	return api.Link{}, "", api.Refusal(api.NotFound, "there is no link %q; it may have been deleted", name)
}

func (s *session) open(ctx context.Context, name string) (linkPage, error) {
	link, digest, err := s.find(ctx, name)
	if err != nil {
		return linkPage{}, err
	}
	e, err := s.entryOf(link)
	if err != nil {
		return linkPage{}, err
	}
	p := e.page(false)
	p.Digest = digest
	if link.Owner != api.Owner {
		p.FromFiles, err = s.isFromFiles(ctx, link.ID)
	}
	return p, err
}

// isFromFiles tells an owner that applies files from one that is a backend, by who last added the link or applied it.
func (s *session) isFromFiles(ctx context.Context, id api.ID) (bool, error) {
	revisions, _, err := s.Revisions(ctx, &id, "", listedRevisions)
	for _, r := range revisions {
		if r.Kind == api.KindApply {
			break
		}
		if r.Kind == api.KindEdit && len(r.Changes) == 1 && r.Changes[0].Before == nil {
			return false, nil
		}
	}
	return true, err
}

// answer tries a visit on a link or its draft, among the stored links that the request may be put to.
func (s *session) answer(ctx context.Context, asked tried) (answer, error) {
	chosen, err := s.chosenBy(ctx, asked)
	if err != nil {
		return answer{}, err
	}
	test, err := asked.test(chosen.link, usualPath(chosen.link, ""), map[string]string{})
	if err != nil {
		return answer{}, err
	}
	path, _, _ := strings.Cut(test.Request.Path, "?")
	around, err := s.Origin.Around(ctx, s.caller, test.Request.Host, path)
	if err != nil {
		return answer{}, s.told(err)
	}
	entries := []entry{*chosen}
	for _, link := range around {
		other, err := s.entryOf(link)
		if err != nil {
			return answer{}, err
		}
		if link.ID == idOf(chosen.link) {
			entries[0].meta = link.Meta
		} else {
			entries = append(entries, *other)
		}
	}
	links := newCatalog(entries)
	links.partial = s.caller.Scope != nil
	v := asked.visit
	v.Link = entries[0].name
	a, err := (&snapshot{catalog: links}).try(s.Origin.Compiler, v)
	a.Shared.Link = asked.Link
	return a, err
}

func (s *session) chosenBy(ctx context.Context, asked tried) (*entry, error) {
	if asked.Draft == nil {
		link, _, err := s.find(ctx, asked.Link)
		if err != nil {
			return nil, err
		}
		return s.entryOf(link)
	}
	id := asked.Draft.id()
	link, err := origin.Stored{Slug: id.Slug, Spec: asked.Draft.Spec}.Compile(s.Origin.Compiler, id.Domain)
	if err != nil {
		return nil, fmt.Errorf("this cannot be tried until the form is complete:\n%w", err)
	}
	return &entry{link: link, spec: asked.Draft.Spec}, nil
}

func (s *session) shares(ctx context.Context, name string) (shares, error) {
	link, _, err := s.find(ctx, name)
	if err != nil {
		return shares{}, err
	}
	e, err := s.entryOf(link)
	if err != nil {
		return shares{}, err
	}
	counts, err := LiveTraffic(s.Origin.Counter(s.caller, &link.Domain))(ctx, link.ID)
	return sharesOf(e.link, counts), s.told(err)
}

func (s *session) history(ctx context.Context, name string) (linkHistory, error) {
	candidates := candidatesOf(name)
	if link, _, err := s.find(ctx, name); err == nil {
		candidates = []api.ID{link.ID}
	}
	return readHistory(ctx, s, s.Origin.Compiler, candidates)
}

// Revisions implements history.Source, for one link and up to one page.
func (s *session) Revisions(ctx context.Context, link *api.ID, author string, limit int) ([]api.Revision, bool, error) {
	ref := &service.Ref{ID: *link, Pattern: new(link.IsPattern())}
	page, err := s.Origin.Revisions(ctx, s.caller, ref, author, service.Page{Limit: new(cmp.Or(limit, 100))})
	return page.Revisions, page.Next != "", s.told(err)
}

func (s *session) days(ctx context.Context, form url.Values) ([]clickstore.Day, error) {
	since, _ := time.Parse(time.DateOnly, form.Get("since")) // without one, all days count
	days, err := s.Origin.Days(ctx, s.caller, domainIn(form), form.Get("tag"), since)
	return days, s.told(err)
}
