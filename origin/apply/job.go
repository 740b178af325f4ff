// Package apply changes the links at an origin: to what some link files say, to
// what a backup holds, or back to what they were before a revision. All three
// print the same plan, pass the same guards and wait for the POPs in the same way.
package apply

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"time"

	"github.com/turnout-edge/turnout/internal/base/massdelete"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/rules"
)

// Job is one write.
type Job struct {
	Origin   *client.Client
	Compiler *rules.Compiler
	api.Write
	// Ask puts a question to the user, and reports a yes. It is nil if nobody is to be asked.
	Ask func(question string) bool
	// Out takes the plan and the result; Progress, how much of a large apply has been sent.
	Out, Progress io.Writer
}

// AnyDeletes is the MaxDeletes that allows all.
const AnyDeletes = math.MaxInt32

// askToDelete has the user allow more than a few deletions, if someone is there to ask.
func (j *Job) askToDelete(count int) error {
	if j.Ask == nil || count <= massdelete.Few {
		return nil
	}
	if !j.Ask(fmt.Sprintf("Delete %d links?", count)) {
		return errors.New("nothing was stored, because the answer was not yes")
	}
	j.MaxDeletes = &count
	return nil
}

// printResult says how a write that the origin took has ended.
func (j *Job) printResult(verb string, written api.Written, took time.Duration) {
	for _, warning := range written.Warnings {
		fmt.Fprintln(j.Out, "Warning:", warning)
	}
	if j.DryRun {
		fmt.Fprintln(j.Out, "Dry run: the origin would take this, and nothing was stored.")
	} else {
		fmt.Fprintf(j.Out, "%s as revision %d, in %s.\n", verb, written.Revision, took.Round(time.Millisecond))
	}
}

// refusal returns the origin's refusal, or nil if err leaves open whether the write was stored.
func refusal(err error) *api.Error {
	if refused, ok := errors.AsType[*api.Error](err); ok && refused.Status < http.StatusInternalServerError {
		return refused
	}
	return nil
}
