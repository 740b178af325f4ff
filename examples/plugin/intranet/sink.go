package intranet

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/runtime"
)

// csvSink appends each click's time, slug and rule to a file.
type csvSink struct{ file *os.File }

// openCSV is called for --clicks intranet:PATH.
func openCSV(_ context.Context, _ *runtime.Host, path string) (clicks.Sink, error) {
	if path == "" {
		return nil, fmt.Errorf("%w: name the file, as in intranet:clicks.csv", runtime.ErrUsage)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return csvSink{file}, nil
}

// Write may be slow: the sink has its own queue, and no redirect waits for it.
func (s csvSink) Write(_ context.Context, batch clicks.Batch) (int, error) {
	var rows [][]string
	for click := range batch.Events() {
		rows = append(rows, []string{click.Time.Format(time.RFC3339), click.Slug, click.Rule})
	}
	if err := csv.NewWriter(s.file).WriteAll(rows); err != nil {
		return 0, err
	}
	return len(rows), nil
}

func (s csvSink) Close(context.Context) error { return s.file.Close() }
