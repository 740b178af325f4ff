package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
)

const (
	requestTimeout = 30 * time.Second
	bulkTimeout    = 15 * time.Minute
	maxLinkBytes   = 8 << 20
	maxBulkBytes   = 2 << 30
)

// route is one operation of openapi.yaml; a test holds the two together.
type route struct {
	pattern string
	needs   tokens.Access
	bulk    bool
	handle  func(http.ResponseWriter, *http.Request) error
	// parameters are all that its query may have.
	parameters []string
}

func (s *Service) routes() []route {
	const read, write = tokens.Read, tokens.Write
	ofLink := []string{"domain", "pattern", "message", "force"}
	ofApply := []string{"owner", "adopt", "overwrite", "max_deletes", "dry_run", "message", "force", "base", "verbatim"}
	ofUndo := []string{"dry_run", "message", "force", "max_deletes", "specs"}
	ofName := []string{"domain", "pattern"}
	return []route{
		{"GET /v1/links", read, false, s.list, []string{"domain", "owner", "limit", "cursor"}},
		{"POST /v1/links", write, false, s.create, ofLink},
		{"GET /v1/links/{slug}", read, false, s.get, ofName},
		{"PUT /v1/links/{slug}", write, false, s.put, ofLink},
		{"PATCH /v1/links/{slug}", write, false, s.patch, ofLink},
		{"DELETE /v1/links/{slug}", write, false, s.delete, ofLink},
		{"POST /v1/links/{slug}/purge", write, false, s.purge, ofLink},
		{"POST /v1/links/{slug}/warm", write, false, s.warm, ofLink},
		{"GET /v1/links/{slug}/cache-status", read, false, s.cacheStatus, ofName},
		{"GET /v1/status", read, false, s.status, []string{"revision", "live_at"}},
		{"POST /v1/plan", read, true, s.plan, nil},
		{"POST /v1/apply", write, true, s.apply, ofApply},
		{"GET /v1/revisions", read, false, s.revisions, []string{"slug", "pattern", "domain", "limit", "cursor"}},
		{"POST /v1/revisions/{revision}/revert", write, true, s.revert, ofUndo},
		{"GET /v1/backup", read, true, s.backup, []string{"domain"}},
		{"POST /v1/restore", write, true, s.restore, ofUndo},
	}
}

func (s *Service) serve(route route) http.HandlerFunc {
	timeout := requestTimeout
	limit := int64(maxLinkBytes)
	if route.bulk {
		timeout = bulkTimeout
		limit = maxBulkBytes
	}
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(timeout)) // a test's recorder has none
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		var err error
		switch caller := s.authenticate(r.Header); {
		case caller == nil:
			w.Header().Set("WWW-Authenticate", "Bearer")
			err = refusal(http.StatusUnauthorized, "the token is missing or wrong; send Authorization: Bearer TOKEN")
		case caller.Access < route.needs:
			err = refusal(http.StatusForbidden, "the read token cannot write")
		case r.ContentLength > limit:
			err = unreadable(&http.MaxBytesError{Limit: limit})
		default:
			if route.bulk {
				defer collectOften()()
			}
			if err = checkQuery(r.URL.RawQuery, route.parameters); err == nil {
				err = route.handle(w, r.WithContext(withCaller(ctx, caller)))
			}
		}
		if err == nil {
			return
		}
		refused, ok := errors.AsType[*api.Error](err)
		if !ok {
			refused = s.unavailable(err)
		}
		if refused.Status == http.StatusServiceUnavailable || refused.Status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "1")
		}
		_ = respond(w, refused.Status, refused)
	}
}

// unavailable logs the database's error, and tells the caller no details of it.
func (s *Service) unavailable(err error) *api.Error {
	if !errors.Is(err, context.Canceled) && !errors.Is(err, store.ErrBusy) {
		s.failureLog.Do(func() { s.Log.Error("the database failed", "error", err) })
	}
	for _, plain := range []error{store.ErrDisk, store.ErrBusy, store.ErrGone} {
		if errors.Is(err, plain) {
			return refusal(http.StatusServiceUnavailable, "%v", plain)
		}
	}
	return refusal(http.StatusServiceUnavailable, "the origin's database is unavailable")
}

func refusal(status int, format string, args ...any) *api.Error {
	return &api.Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

func unreadable(err error) *api.Error {
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refusal(http.StatusRequestEntityTooLarge, "the body is past its limit of %s",
			humanize.IBytes(uint64(large.Limit))) //nolint:gosec // positive
	}
	return refusal(http.StatusBadRequest, "the body is not the JSON expected: %v", err)
}

func setJSONHeaders(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
}

// respond returns nil, for handlers to end with: once the status is sent, a
// failure can no longer be reported.
func respond[T any](w http.ResponseWriter, status int, body T) error {
	setJSONHeaders(w)
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body)
	return nil
}
