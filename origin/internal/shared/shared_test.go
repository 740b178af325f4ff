package shared

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestAValueIsReadOnceForAllWhoAsk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		values := Reads[string]{Room: 10}
		reads := 0
		read := func(ctx context.Context) (string, int, error) {
			reads++
			time.Sleep(2 * time.Second)
			return "value", 3, ctx.Err()
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := values.Get(impatient, "first", read); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("a caller that gave up got %v", err)
		}
		for range 3 { // during the read, and after it
			if value, err := values.Get(t.Context(), "first", read); err != nil || value != "value" || reads != 1 {
				t.Fatalf("got %q, %v after %d reads", value, err, reads)
			}
		}
		for i := range 10 {
			_, _ = values.Get(t.Context(), fmt.Sprint(i), read)
		}
		if len(values.kept) != 3 {
			t.Errorf("%d values are kept", len(values.kept))
		}
	})
}
