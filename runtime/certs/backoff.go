package certs

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"path"
	"strconv"
	"time"

	"github.com/mholt/acmez/v3/acme"
)

// refusalWaits are the waits after each order that the issuer refused, the last one for ever.
//
// An order tries both challenges, so it can fail two validations. Let's Encrypt allows a name five
// such failures an hour. It pauses a name after 1,152 in a row, and forgives one of those a day.
var refusalWaits = []time.Duration{
	2 * time.Minute, time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 16 * time.Hour, 24 * time.Hour,
}

// outageWaits are for an issuer that did not answer, or failed itself, which counts against no limit.
var outageWaits = []time.Duration{time.Minute, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute}

// backoff is a name's failed orders since its last certificate. It is stored, so that a restart does not reset it.
type backoff struct {
	Refusals int       `json:"refusals"`
	Outages  int       `json:"outages"`
	Next     time.Time `json:"next"`
	Error    string    `json:"error"`
}

// after returns the backoff after one more failure. retryAt is what the issuer asked for, or zero.
func (b backoff) after(failure error, now, retryAt time.Time) backoff {
	count, waits := &b.Outages, outageWaits
	if problem, ok := errors.AsType[acme.Problem](failure); ok && problem.Status < http.StatusInternalServerError {
		count, waits = &b.Refusals, refusalWaits
	}
	b.Next = now.Add(waits[min(max(*count, 0), len(waits)-1)]).UTC()
	*count++
	if retryAt.After(b.Next) {
		b.Next = retryAt.UTC()
	}
	b.Error = failure.Error()
	return b
}

const failuresFolder = "failures"

func (s *issued) backoffFolder() string { return path.Join(failuresFolder, s.issuerKey) }

func (s *issued) backoffKey(name string) string { return path.Join(s.backoffFolder(), name) }

// readBackoff returns the zero value if the name has none that can be read.
func (s *issued) readBackoff(ctx context.Context, name string) (b backoff) {
	if data, err := s.storage.Load(ctx, s.backoffKey(name)); err == nil && json.Unmarshal(data, &b) != nil {
		return backoff{}
	}
	return b
}

var errBackingOff = errors.New("the name's last order failed, and the next is not yet due")

// checkBackoff returns errBackingOff if it is too early to order.
func (s *issued) checkBackoff(ctx context.Context, name string) error {
	b := s.readBackoff(ctx, name)
	s.showBackoff(name, b)
	if time.Now().Before(b.Next) {
		return errBackingOff
	}
	return nil
}

func (s *issued) noteFailure(ctx context.Context, name string, failure error, retryAt time.Time) {
	s.failures.Inc()
	b := s.readBackoff(ctx, name).after(failure, time.Now(), retryAt)
	data, _ := json.Marshal(b) // numbers, a time and text always marshal
	if err := s.storage.Store(ctx, s.backoffKey(name), data); err != nil {
		s.options.Log.Error("a failed order could not be recorded", "domain", name, "error", err)
	}
	s.showBackoff(name, b)
}

func (s *issued) clearBackoff(ctx context.Context, name string) {
	_ = s.storage.Delete(ctx, s.backoffKey(name)) // most names have none
	s.showBackoff(name, backoff{})
}

// showBackoff puts a backoff in the metric and, if it is news, in the log.
func (s *issued) showBackoff(name string, b backoff) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b == (backoff{}) {
		delete(s.shown, name)
		s.failedOrders.DeleteLabelValues(name)
		return
	}
	if !s.shown[name].Equal(b.Next) {
		s.options.Log.Error("no certificate could be ordered; to try sooner, mend the cause and delete the record",
			"domain", name, "error", b.Error, "next_try", b.Next, "record", s.backoffKey(name))
	}
	s.shown[name] = b.Next
	s.failedOrders.WithLabelValues(name).Set(float64(b.Refusals + b.Outages))
}

// parseRetryAfter reads the header, which holds seconds or a date. It returns zero for neither.
func parseRetryAfter(value string, now time.Time) time.Time {
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	at, _ := http.ParseTime(value)
	return at
}
