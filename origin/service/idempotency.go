package service

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

const maxIdempotencyKey = 255

// answer is what is stored of a Create that has an idempotency key. It has no link once one of them is erased.
type answer struct {
	// Link is the only one, and Links are those of a list.
	Link     *api.Link     `json:"body,omitempty"`
	Links    []api.Link    `json:"links,omitempty"`
	Warnings []api.Problem `json:"warnings,omitempty"`
	// Request is the digest of what was asked.
	Request string `json:"request"`
}

func (a answer) links() []api.Link {
	if a.Link != nil {
		return []api.Link{*a.Link}
	}
	return a.Links
}

// attempt is a request that has an idempotency key. A nil one recalls and remembers nothing.
type attempt struct {
	key, request string
	many         bool
}

func attemptOf(caller Caller, edit Edit, c *creation) (*attempt, error) {
	if len(edit.IdempotencyKey) > maxIdempotencyKey {
		return nil, api.Refusal(api.BadRequest, "an Idempotency-Key is at most %d bytes", maxIdempotencyKey)
	}
	if edit.IdempotencyKey == "" || edit.DryRun {
		return nil, nil //nolint:nilnil // a nil attempt is usable
	}
	var request []byte
	for _, link := range c.links {
		request = fmt.Appendf(request, "%q %q %s", link.id.Domain, link.id.Slug, link.spec)
	}
	return &attempt{
		key:     origin.Digest(fmt.Appendf(nil, "%q %q", caller.Name, edit.IdempotencyKey)),
		request: origin.Digest(request),
		many:    c.many,
	}, nil
}

// recall returns the links of an earlier attempt, or nil.
func (a *attempt) recall(ctx context.Context, tx store.Tx, job *write) ([]api.Link, error) {
	if a == nil {
		return nil, nil
	}
	data, err := tx.Answer(ctx, a.key)
	if data == nil || err != nil {
		return nil, err
	}
	var first answer
	if err := json.Unmarshal(data, &first); err != nil {
		return nil, err
	}
	links := first.links()
	if links == nil {
		return nil, api.Refusal(api.Gone, "a link that was made with this Idempotency-Key has been erased")
	}
	if first.Request != a.request {
		return nil, api.Refusal(api.Invalid, "this Idempotency-Key was used for another link; give each link its own")
	}
	job.warnings.add(first.Warnings...)
	for i := range links {
		// Decoding has sorted the link's keys, and its digest is of their stored order.
		spec, err := linkfile.ParseLink(links[i].Spec)
		if err == nil {
			links[i].Spec, err = json.Marshal(spec)
		}
		if err != nil {
			return nil, err
		}
	}
	return links, nil
}

func (a *attempt) remember(ctx context.Context, tx store.Tx, job *write, links []api.Link) error {
	if a == nil {
		return nil
	}
	given := answer{Link: &links[0], Request: a.request}
	if a.many {
		given = answer{Links: links, Warnings: job.warnings.listed, Request: a.request}
	}
	data, err := json.Marshal(given)
	if err != nil {
		return err
	}
	return tx.Remember(ctx, a.key, data)
}

// eraseAnswers empties the answers that speak of a link. Their keys stay, so that a late repeat does not make it again.
func eraseAnswers(ctx context.Context, tx store.Tx, id store.ID) error {
	named, err := json.Marshal(api.ID(id))
	if err != nil {
		return err
	}
	found, err := tx.AnswersWith(ctx, bytes.TrimSuffix(named, []byte("}")))
	if err != nil {
		return err
	}
	for key := range found {
		if err := tx.Remember(ctx, key, []byte("{}")); err != nil {
			return err
		}
	}
	return nil
}
