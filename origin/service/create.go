package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

// creation is a request to add links.
type creation struct {
	// many says that they came as a list, whose problems name an index.
	many  bool
	links []saving
	// unnamed has the places of the links that need a slug.
	unnamed []int
}

// Create adds a link, under a random slug if it has none. The domain may be given apart, or in the link.
func (s *Service) Create(ctx context.Context, caller Caller, domain string, link api.Link, edit Edit) (*Saved, error) {
	links, job, err := s.create(ctx, caller, domain, []api.Link{link}, edit, false)
	if err != nil {
		return nil, err
	}
	saved := (&Saved{Link: links[0], Created: true}).complete(job)
	if !edit.DryRun {
		saved.Revision = saved.Link.Revision // a repeat gets the first one's
	}
	return saved, nil
}

// CreateMany is Create for up to api.MaxBatch links, which are one revision: all of them, or none.
func (s *Service) CreateMany(
	ctx context.Context, caller Caller, domain string, links []api.Link, edit Edit,
) (created api.Created, revision int64, err error) {
	links, job, err := s.create(ctx, caller, domain, links, edit, true)
	if err != nil {
		return created, 0, err
	}
	return api.Created{Links: links, Warnings: job.warnings.listed, Effect: job.effect}, job.revision, nil
}

func (s *Service) create(
	ctx context.Context, caller Caller, domain string, sent []api.Link, edit Edit, many bool,
) (links []api.Link, job *write, err error) {
	if job, err = s.newWrite(ctx, caller, api.KindEdit, edit.Write); err != nil {
		return nil, nil, err
	}
	length := *cmp.Or(edit.SlugLength, &s.SlugLength)
	if err := CheckSlugLength(length); err != nil {
		return nil, nil, api.Refusal(api.BadRequest, "slug_length is %v", err)
	}
	if len(sent) == 0 || len(sent) > api.MaxBatch {
		return nil, nil, api.Refusal(api.BadRequest, "links: the list has from 1 to %d", api.MaxBatch)
	}
	c := &creation{many: many}
	if err := c.read(caller, domain, sent); err != nil {
		return nil, nil, err
	}
	once, err := attemptOf(caller, edit, c)
	if err != nil {
		return nil, nil, err
	}
	err = s.commit(ctx, job, func(ctx context.Context, tx store.Tx) error {
		if links, err = once.recall(ctx, tx, job); links != nil || err != nil {
			return err
		}
		if err := c.checkFree(ctx, tx, edit); err != nil {
			return c.explain(err)
		}
		if err := c.nameTheUnnamed(ctx, tx, length); err != nil {
			return err
		}
		if links, err = s.saveAll(ctx, tx, job, c.links); err != nil {
			return c.explain(err)
		}
		c.handOut(job.warnings.listed, links)
		return once.remember(ctx, tx, job, links)
	})
	return links, job, err
}

// read finds the name of each link. One that needs a slug has only its domain so far.
func (c *creation) read(caller Caller, domain string, sent []api.Link) error {
	taken := map[store.ID]bool{}
	for i, link := range sent {
		id, err := caller.parseNew(domain, link)
		if err == nil && taken[id] {
			err = refuseProblems(api.Invalid, api.Problem{Link: api.ID(id), Field: "slug", Message: "it is given twice"})
		}
		if refused, ok := errors.AsType[*api.Error](err); ok {
			return c.relabel(refused, func(api.ID) (int, bool) { return i, true })
		}
		if id.Slug == "" {
			c.unnamed = append(c.unnamed, i)
		} else {
			taken[id] = true
		}
		c.links = append(c.links, saving{id: id, spec: link.Spec})
	}
	return nil
}

// parseNew is parseID for a link that may lack its slug. Its error is an *api.Error.
func (c Caller) parseNew(domain string, link api.Link) (id store.ID, err error) {
	written := api.ID{Domain: c.domainMeant(cmp.Or(domain, link.Domain)), Slug: link.Slug}
	if isPattern := saysPattern(link.Spec); isPattern || link.Slug != "" {
		id, err = c.parseID(written, isPattern)
	} else {
		id.Domain, err = c.parseDomain(written)
	}
	if err != nil {
		return id, err
	}
	if own, err := rules.ParseDomain(link.Domain); err != nil || own != "" && own != id.Domain {
		return id, refuseProblems(api.Invalid, api.Problem{Field: "domain", Message: "the body's domain is not the URL's"})
	}
	return id, nil
}

func (c *creation) checkFree(ctx context.Context, tx store.Tx, edit Edit) error {
	var named []store.ID
	for _, link := range c.links {
		if link.id.Slug != "" {
			named = append(named, link.id)
		}
	}
	if named == nil {
		return edit.expects(nil)
	}
	existing, err := tx.Links(ctx, named, false)
	if err != nil {
		return err
	}
	var conflicts problems
	for _, id := range named {
		if err := edit.expects(existing[id]); err != nil {
			return err
		}
		if existing[id] != nil {
			conflicts.add(api.Problem{Link: api.ID(id), Field: "slug", Message: "this link already exists"})
		}
	}
	return conflicts.refuse(api.Conflict)
}

func (c *creation) placeOf(id api.ID) (place int, found bool) {
	place = slices.IndexFunc(c.links, func(link saving) bool { return api.ID(link.id) == id })
	return place, place >= 0
}

// explain has a refusal speak of the links as they were sent.
func (c *creation) explain(err error) error {
	if refused, ok := errors.AsType[*api.Error](err); ok && refused.Problems != nil {
		return c.relabel(refused, c.placeOf)
	}
	return err
}

// relabel gives problems their index, and takes out the slugs that were made up, which name nothing.
func (c *creation) relabel(refused *api.Error, placeOf func(api.ID) (int, bool)) error {
	if refused.Problems == nil {
		refused.Problems = []api.Problem{{Field: "domain", Message: refused.Message}}
		refused.Message = refused.Problems[0].String()
	}
	unnamer := c.unnamer()
	more := strings.TrimPrefix(refused.Message, refused.Problems[0].String())
	for i := range refused.Problems {
		problem := &refused.Problems[i]
		place, found := placeOf(problem.Link)
		if found && c.many {
			problem.Index = &place
		}
		if found && slices.Contains(c.unnamed, place) {
			problem.Link.Slug = ""
		}
		problem.Message = unnamer.Replace(problem.Message)
	}
	refused.Message = refused.Problems[0].String() + more
	return refused
}

// unnamer puts a link's place in the request for a slug that was made up.
func (c *creation) unnamer() *strings.Replacer {
	var pairs []string
	for _, place := range c.unnamed {
		name := "SLUG"
		if c.many {
			name = fmt.Sprintf("links[%d]", place)
		}
		if id := api.ID(c.links[place].id); id.Slug != "" {
			pairs = append(pairs, id.String(), name, id.Slug, name)
		}
	}
	return strings.NewReplacer(pairs...)
}

// handOut gives each link its warnings. A lone link has all of them.
func (c *creation) handOut(warnings []api.Problem, links []api.Link) {
	if !c.many {
		links[0].Warnings = warnings
		return
	}
	for i := range warnings {
		if place, found := c.placeOf(warnings[i].Link); found {
			warnings[i].Index = &place
			links[place].Warnings = append(links[place].Warnings, warnings[i])
		}
	}
}
