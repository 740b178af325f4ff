package cmd

import (
	"context"
	"fmt"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/rules/report"
)

// batchTimeout allows for a click store that is busy with an erase.
const batchTimeout = time.Minute

func (a *app) ingestFiles(ctx context.Context, connect func() (*client.Client, error), files []string) error {
	remote, err := connect()
	if err != nil {
		return err
	}
	defer remote.Close()
	for _, path := range files {
		refused := 0
		count, skipped, err := clicklog.InBatches(path, origin.MaxClickBytes, func(batch clicks.Batch) error {
			ctx, cancel := context.WithTimeout(ctx, batchTimeout)
			defer cancel()
			rejected, err := remote.StoreClicks(ctx, batch)
			refused += rejected
			if err != nil {
				return fmt.Errorf("%s was not stored in full, and it is safe to send it again: %w", path, err)
			}
			return nil
		})
		if err != nil {
			return err
		}
		a.noteSkipped(skipped.Lines, fmt.Sprint(skipped.First))
		a.noteSkipped(refused, "in "+path)
		fmt.Fprintf(a.stdout, "%s: sent %s\n", path, report.Count(count-refused, "click"))
	}
	return nil
}
