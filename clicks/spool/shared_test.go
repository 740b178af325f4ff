package spool

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"
)

func TestWhatAStoppedProcessLeftIsSentByAnother(t *testing.T) {
	prefix := filepath.Join(t.TempDir(), "origin@")
	var spools [2]*Spool
	for i := range spools {
		var err error
		if spools[i], err = OpenFree(prefix, 1<<20); err == nil {
			_, err = spools[i].Append(fmt.Appendf(nil, "{\"of\":%d}\n", i))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	defer spools[0].Close()
	if err := spools[1].Close(); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var sent []byte
	SendLeftovers(ctx, prefix, func(_ context.Context, lines []byte) error {
		sent = append(sent, lines...)
		stop()
		return nil
	}, slog.New(slog.DiscardHandler))
	if string(sent) != "{\"of\":1}\n" {
		t.Errorf("sent %q, want only the stopped one's click", sent)
	}
}
