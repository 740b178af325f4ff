package fleet

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/origin"
)

// takenList is a file in the spool, with the name and size of each click file that the store has been given.
const takenList = "taken@files"

// takeInFiles sends the click files of a server that has not had a click store before. It leaves the files as they are.
func takeInFiles(ctx context.Context, list string, to *sender, log *slog.Logger) {
	taken, _ := os.ReadFile(list)                      //nolint:gosec // in the user's spool, and missing at first
	paths, _ := clicklog.Rotated(clicklog.DefaultFile) // a folder that cannot be listed may still have the file
	for _, path := range append(paths, clicklog.DefaultFile) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		line := fmt.Appendf(nil, "%q %d\n", path, info.Size())
		if bytes.Contains(taken, line) {
			continue
		}
		count, _, err := clicklog.InBatches(
			path,
			origin.MaxClickBytes,
			func(batch clicks.Batch) error { return to.Send(ctx, batch) },
		)
		if err == nil {
			taken = append(taken, line...)
			err = os.WriteFile(list, taken, 0o600) //nolint:gosec // as above
		}
		if err == nil {
			log.Info("the click store has taken in a click file, which is no longer needed", "file", path, "clicks", count)
		} else if ctx.Err() == nil {
			log.Warn("a click file could not be taken in; the next start tries again", "file", path, "error", err)
		}
	}
}
