package apply

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/rules/report"
)

const statusInterval = 25 * time.Millisecond

// Waiter waits for the POPs to serve a change.
type Waiter struct {
	Origin  *client.Client
	Out     io.Writer
	Timeout time.Duration
	// MinPOPs is how many POPs must serve the change. Processes with one POP name count once.
	MinPOPs int

	// wasLive has every process that the origin knew at the beginning.
	wasLive map[string]bool
}

// Begin notes which processes are live before the change. One of those that falls
// silent may still be serving the old links, so Wait does not pass over it.
func (w *Waiter) Begin(ctx context.Context) error {
	status, err := w.Origin.Status(ctx, 0)
	w.wasLive = map[string]bool{}
	for _, p := range status.POPs {
		w.wasLive[p.Process] = p.State != api.Unreachable
	}
	return err
}

// Wait returns once every POP serves the revision. After the timeout it names
// those that do not.
func (w *Waiter) Wait(ctx context.Context, revision int64) error {
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	var last *progress
	for {
		status, err := w.Origin.Status(ctx, revision)
		if err == nil {
			last = w.progressOf(status)
		}
		if last != nil && len(last.awaited) == 0 && len(last.serving) >= w.MinPOPs {
			last.print(w.Out)
			return nil
		}
		select {
		case <-time.After(statusInterval):
			continue
		case <-ctx.Done():
		}
		switch {
		case last == nil:
			return fmt.Errorf("revision %d is stored, but its progress is unknown: %w", revision, err)
		case len(last.awaited) > 0:
			return fmt.Errorf("revision %d is stored, but after %s these POPs do not serve it: %s", revision, w.Timeout,
				strings.Join(last.awaited, ", "))
		}
		last.print(w.Out)
		return fmt.Errorf("revision %d is stored, but after %s it is live on %s, and --min-pops is %d", revision,
			w.Timeout, report.Count(len(last.serving), "POP"), w.MinPOPs)
	}
}

// progress is how far a revision has come. serving names POPs; the others describe processes.
type progress struct {
	serving, awaited, passedOver []string
}

func (w *Waiter) progressOf(status api.Status) *progress {
	serving := map[string]bool{}
	// A process that crashed stays listed. One that has since started under its POP's name takes its place.
	successors := map[string]int{}
	for _, p := range status.POPs {
		if p.State != api.Current {
			continue
		}
		serving[p.POP] = true
		if _, known := w.wasLive[p.Process]; !known {
			successors[p.POP]++
		}
	}
	result := &progress{serving: slices.Sorted(maps.Keys(serving))}
	for _, p := range status.POPs {
		if p.State == api.Current {
			continue
		}
		text := fmt.Sprintf("%s (process %s, at revision %d)", p.POP, p.Process, p.Revision)
		switch {
		case p.State == api.Behind:
			result.awaited = append(result.awaited, text)
		case !w.wasLive[p.Process] || p.Revision >= status.Revision:
			result.passedOver = append(result.passedOver, text)
		case successors[p.POP] > 0:
			successors[p.POP]--
			result.passedOver = append(result.passedOver, text)
		default:
			result.awaited = append(result.awaited, text)
		}
	}
	return result
}

func (p *progress) print(out io.Writer) {
	if len(p.serving) == 0 {
		fmt.Fprintln(out, "No POP has been heard from in the last 10 seconds.")
	} else {
		fmt.Fprintf(out, "Live on %s: %s.\n", report.Count(len(p.serving), "POP"), strings.Join(p.serving, ", "))
	}
	if len(p.passedOver) > 0 {
		fmt.Fprintf(out, "Unreachable, and not waited for: %s.\n", strings.Join(p.passedOver, ", "))
	}
}
