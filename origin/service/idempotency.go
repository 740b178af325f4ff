package service

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

const maxIdempotencyKey = 255

// answer is what is stored of a Create that has an idempotency key.
type answer struct {
	Link api.Link `json:"body"`
	// Request is the digest of what was asked.
	Request string `json:"request"`
}

// attempt is a request that has an idempotency key. A nil one recalls and remembers nothing.
type attempt struct{ key, request string }

func attemptOf(caller Caller, key, domain string, link api.Link) (*attempt, error) {
	if key == "" {
		return nil, nil //nolint:nilnil // a nil attempt is usable
	}
	if len(key) > maxIdempotencyKey {
		return nil, api.Refusal(api.BadRequest, "an Idempotency-Key is at most %d bytes", maxIdempotencyKey)
	}
	return &attempt{
		key:     origin.Digest(fmt.Appendf(nil, "%q %q", caller.Name, key)),
		request: origin.Digest(fmt.Appendf(nil, "%q %q %s", domain, link.Slug, link.Spec)),
	}, nil
}

// recall returns the answer to an earlier attempt, or nil.
func (a *attempt) recall(ctx context.Context, tx store.Tx) (saved *Saved, err error) {
	if a == nil {
		return saved, nil
	}
	data, err := tx.Answer(ctx, a.key)
	if data == nil || err != nil {
		return nil, err
	}
	var first answer
	if err := json.Unmarshal(data, &first); err != nil {
		return nil, err
	}
	if first.Request != a.request {
		return nil, api.Refusal(api.Invalid, "this Idempotency-Key was used for another link; give each link its own")
	}
	// Decoding has sorted the link's keys, and its digest is of their stored order.
	spec, err := linkfile.ParseLink(first.Link.Spec)
	if err != nil {
		return nil, err
	}
	first.Link.Spec, err = json.Marshal(spec)
	return &Saved{
		Link: first.Link, Digest: origin.Digest(first.Link.Spec), Created: true, Revision: first.Link.Revision,
	}, err
}

func (a *attempt) remember(ctx context.Context, tx store.Tx, saved *Saved) error {
	if a == nil {
		return nil
	}
	data, err := json.Marshal(answer{Link: saved.Link, Request: a.request})
	if err != nil {
		return err
	}
	return tx.Remember(ctx, a.key, data)
}
