package certs

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/mholt/acmez/v3/acme"
)

func TestAFailingNameStaysWithinLetsEncryptsLimits(t *testing.T) {
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	refusal := fmt.Errorf("solving challenge: %w", acme.Problem{Status: http.StatusBadRequest})
	var orders []time.Time
	for b := (backoff{Next: start}); b.Next.Before(start.AddDate(2, 0, 0)); b = b.after(refusal, b.Next, time.Time{}) {
		orders = append(orders, b.Next)
		if n := len(orders); n >= 3 && orders[n-1].Sub(orders[n-3]) < time.Hour {
			t.Fatalf("six validations fail within an hour: %v", orders)
		}
	}
	if counted := 2*len(orders) - 2*365; counted >= 1152 {
		t.Errorf("after two years, %d failures count towards a pause", counted)
	}
}

func TestAnOutageIsRetriedSoonUnlessTheIssuerSaysOtherwise(t *testing.T) {
	now := time.Now()
	b := backoff{Outages: 50}
	if wait := b.after(io.EOF, now, time.Time{}).Next.Sub(now); wait != 15*time.Minute {
		t.Errorf("the wait is %s", wait)
	}
	if wait := b.after(io.EOF, now, parseRetryAfter("7200", now)).Next.Sub(now); wait != 2*time.Hour {
		t.Errorf("with Retry-After, the wait is %s", wait)
	}
}
