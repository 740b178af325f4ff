package clicks_test

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/turnout-edge/turnout/clicks"
)

type printer struct{}

func (printer) Write(_ context.Context, batch clicks.Batch) (int, error) {
	for click := range batch.Events() {
		fmt.Println(click.Slug, "from", click.Country)
	}
	return batch.Len(), nil
}

func (printer) Close(context.Context) error { return nil }

// A server gives each Sink a Queue. A plugin's test can do the same.
func ExampleSink() {
	queue := clicks.NewQueue(printer{}, slog.Default())
	queue.Add(clicks.Batch(`{"slug":"docs","country":"DE"}` + "\n"))
	if err := queue.Close(context.Background()); err != nil {
		fmt.Println(err)
	}
	fmt.Printf("%+v\n", queue.Counts())
	// Output:
	// docs from DE
	// {Accepted:1 Delivered:1 Waiting:0 Dropped:0}
}
