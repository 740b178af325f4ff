package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

// current returns the link that is about to change, or nil if there is none.
// It fails unless that is a version which the edit expects.
func (e Edit) current(ctx context.Context, tx store.Tx, id store.ID) (*store.Link, error) {
	link, err := findLink(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	return link, e.expects(link)
}

func (e Edit) expects(link *store.Link) error {
	if e.IfMatch != nil && !e.IfMatch.Has(digestOf(link)) {
		return api.Refusal(api.PreconditionFailed, "the link is not as If-Match expects; read it again")
	}
	if e.IfNoneMatch.Has(digestOf(link)) {
		return api.Refusal(api.PreconditionFailed, "the link %s already exists", api.ID(link.ID))
	}
	return nil
}

// content is given the stored link, or nil, and returns the new body.
type content func(before *store.Link) ([]byte, error)

// save creates or replaces one link.
func (s *Service) save(ctx context.Context, caller Caller, id store.ID, edit Edit, body content) (*Saved, error) {
	job, err := s.newWrite(ctx, caller, api.KindEdit, edit.Write)
	if err != nil {
		return nil, err
	}
	saved := &Saved{}
	err = s.commit(ctx, job, func(ctx context.Context, tx store.Tx) error {
		before, err := edit.current(ctx, tx, id)
		if err != nil {
			return err
		}
		spec, err := body(before)
		if err != nil {
			return err
		}
		links, err := s.saveAll(ctx, tx, job, []saving{{id: id, before: before, spec: spec}})
		if err == nil {
			saved.Link = links[0]
			saved.Created = before == nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return saved.complete(job), nil
}

// complete fills in the rest, once Link is set and the job is done.
func (s *Saved) complete(job *write) *Saved {
	s.Digest = origin.Digest(s.Link.Spec)
	s.Revision = job.revision
	s.Link.Effect = job.effect
	if s.Link.Warnings == nil {
		s.Link.Warnings = job.warnings.listed
	}
	return s
}

// saving is a spec that a caller has sent, and the link that it replaces, which may be nil.
type saving struct {
	id     store.ID
	before *store.Link
	spec   []byte
}

// saveAll stores some links, and returns them as the reply has them, in order.
func (s *Service) saveAll(ctx context.Context, tx store.Tx, job *write, all []saving) ([]api.Link, error) {
	drafts, err := s.draftsOf(job, all)
	if err != nil {
		return nil, err
	}
	if err := warnOfNewDomains(ctx, tx, job, drafts); err != nil {
		return nil, err
	}
	results := make([]store.Link, len(all))
	for i, link := range all {
		job.replace(link.before, drafts[i])
	}
	if err := s.change(ctx, tx, job); err != nil {
		return nil, err
	}
	around := newFinder(ctx, tx, s.Compiler, job.scope)
	around.know(drafts)
	for i, link := range all {
		d := drafts[i]
		results[i] = d.Link
		results[i].Revision = tx.Head().Revision
		if link.before == nil {
			job.warnings.add(hiddenBy(around, d.Link)...)
		} else if store.Same(link.before.Version(), d.Version()) {
			results[i] = *link.before
		}
	}
	warnings, err := s.check(around, results)
	if err != nil {
		return nil, err
	}
	job.warnings.add(warnings...)
	links, err := describeLinks(ctx, tx, results)
	for i, link := range all {
		if id := links[i].ID; id.Domain != "" && id.Slug != rules.NotFoundSlug && !id.IsPattern() {
			links[i].URL = "https://" + id.Domain + rules.EscapeSlug(id.Slug)
		}
		if link.before == nil {
			job.warnings.add(inherited(&links[i])...)
		}
	}
	return links, err
}

func (s *Service) draftsOf(job *write, all []saving) ([]*draft, error) {
	drafts := make([]*draft, len(all))
	var faults problems
	for i, link := range all {
		d, found := s.compile(link.id, withInstants(link.spec, job.began), false, job.unsupported)
		if faults.add(found...); d == nil {
			continue
		}
		d.Owner = cmp.Or(job.owner, api.Owner)
		d.EditedBy = job.note.Author
		if link.before != nil {
			d.Owner = link.before.Owner
		}
		drafts[i] = d
	}
	return drafts, faults.refuse(api.Invalid)
}

// withInstants returns a spec whose starts and expires, if they are ages such as 7d, are the instants that they mean.
func withInstants(spec []byte, from time.Time) []byte {
	var fields map[string]json.RawMessage
	for _, key := range []string{"starts", "expires"} {
		var text string
		if !bytes.Contains(spec, []byte(key)) || json.Unmarshal(spec, &fields) != nil ||
			json.Unmarshal(fields[key], &text) != nil {
			continue
		}
		if age, ok := timetext.ParseAge(text); ok && age > 0 {
			fields[key] = strconv.AppendQuote(nil, from.Add(age).Format(time.RFC3339))
			spec, _ = json.Marshal(fields) // it cannot fail: the fields were just parsed
		}
	}
	return spec
}
