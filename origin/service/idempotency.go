package service

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/stored"
)

const maxIdempotencyKey = 255

// answer is the reply to a write of one link. Its JSON is stored.
type answer struct {
	Status int             `json:"status"`
	Header http.Header     `json:"header"`
	Body   json.RawMessage `json:"body"`
	// Request is the digest of what was asked.
	Request string `json:"request"`
}

// attempt is a request that has an idempotency key. A nil one recalls and remembers nothing.
type attempt struct{ key, request string }

func attemptOf(r *http.Request, domain string, link api.Link) (*attempt, error) {
	key := r.Header.Get("Idempotency-Key")
	if key == "" {
		return nil, nil //nolint:nilnil // a nil attempt is usable
	}
	if len(key) > maxIdempotencyKey {
		return nil, refusal(http.StatusBadRequest, "an Idempotency-Key is at most %d bytes", maxIdempotencyKey)
	}
	return &attempt{
		key:     stored.Digest(fmt.Appendf(nil, "%q %q", callerOf(r).Name, key)),
		request: stored.Digest(fmt.Appendf(nil, "%q %q %s", domain, link.Slug, link.Spec)),
	}, nil
}

// recall returns the answer to an earlier attempt, or nil.
func (a *attempt) recall(ctx context.Context, tx store.Tx) (first *answer, err error) {
	if a == nil {
		return first, nil
	}
	data, err := tx.Answer(ctx, a.key)
	if data == nil || err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &first); err != nil {
		return nil, err
	}
	if first.Request != a.request {
		return nil, refusal(http.StatusUnprocessableEntity,
			"this Idempotency-Key was used for another link; give each link its own")
	}
	return first, nil
}

func (a *attempt) remember(ctx context.Context, tx store.Tx, reply *answer) error {
	if a == nil {
		return nil
	}
	reply.Request = a.request
	data, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return tx.Remember(ctx, a.key, data)
}
