package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
)

// doneBy says what each way of taking a link down has done.
var doneBy = map[api.Kind]string{api.KindBlock: "Blocked", api.KindUnblock: "Unblocked", api.KindErase: "Erased"}

// TakeDown blocks, unblocks or erases the first of the candidates that the origin has, and
// returns the revision that has the result.
func (j *Job) TakeDown(ctx context.Context, kind api.Kind, candidates []api.ID) (int64, error) {
	settings := j.Write
	asks := kind == api.KindErase && j.Ask != nil
	settings.DryRun = j.DryRun || asks
	link, written, err := j.takeDownFirst(ctx, kind, candidates, settings)
	if err == nil && asks {
		if !j.Ask(fmt.Sprintf("Erase %s, with its history and its clicks? This cannot be undone.", link)) {
			return 0, errors.New("nothing was erased")
		}
		written, err = j.Origin.TakeDown(ctx, kind, link, j.Write)
	}
	if err != nil {
		return 0, err
	}
	for _, warning := range written.Warnings {
		fmt.Fprintln(j.Out, "warning:", warning)
	}
	switch {
	case kind != api.KindErase && written.Changed == 0:
		fmt.Fprintf(j.Out, "%s is %s already.\n", link, strings.ToLower(doneBy[kind]))
	case j.DryRun:
		fmt.Fprintf(j.Out, "This would %s %s. Nothing was stored.\n", kind, link)
	default:
		fmt.Fprintf(j.Out, "%s %s in revision %d.\n", doneBy[kind], link, written.Revision)
	}
	return written.Revision, nil
}

func (j *Job) takeDownFirst(
	ctx context.Context, kind api.Kind, candidates []api.ID, settings api.Write,
) (link api.ID, written api.Written, err error) {
	var first error
	for _, link = range candidates {
		written, err = j.Origin.TakeDown(ctx, kind, link, settings)
		refused := refusal(err)
		// A link that is missing may be a later candidate, unless the origin has named the one that answers there.
		mayBeAnother := refused != nil && refused.Problems == nil &&
			(refused.Status == api.NotFound || refused.Status == api.Forbidden)
		if !mayBeAnother {
			return link, written, err
		}
		first = cmp.Or(first, err)
	}
	return link, written, first
}
