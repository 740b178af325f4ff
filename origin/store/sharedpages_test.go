package store

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnout-edge/turnout/origin"
)

func TestAPageIsReadOnceForAllWhoAsk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pages sharedPages
		reads := 0
		read := func(ctx context.Context) (origin.Page, error) {
			reads++
			time.Sleep(2 * time.Second)
			return origin.Page{Changes: []origin.Change{{Revision: 1}}, Next: "more"}, ctx.Err()
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := pages.get(impatient, "first", read); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("a caller that gave up got %v", err)
		}
		for range 3 { // during the read, and after it
			page, err := pages.get(t.Context(), "first", read)
			if err != nil || page.Changes[0].Revision != 1 || reads != 1 {
				t.Fatalf("got %+v, %v after %d reads", page, err, reads)
			}
			page.Changes[0].Revision = 0
		}
		for i := range 2 * keptPages {
			_, _ = pages.get(t.Context(), fmt.Sprint(i), read)
		}
		if len(pages.kept) != keptPages {
			t.Errorf("%d pages are kept", len(pages.kept))
		}
	})
}
