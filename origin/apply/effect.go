package apply

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/diff"
	"github.com/turnout-edge/turnout/rules/report"
)

// changedLink is a link as a write leaves it: nil if it is deleted.
type changedLink struct {
	id   api.ID
	link *rules.Link
}

// printEffect prints who a write would send somewhere else. It reads all of the
// origin's links, since any of them could answer the requests for a deleted one.
// If paths has the files of the new links, it also prints turnout eval commands as examples.
func (j *Job) printEffect(ctx context.Context, changed []changedLink, paths []string) error {
	var before, after []*rules.Link
	replaced := make(map[api.ID]bool, len(changed))
	for _, c := range changed {
		replaced[c.id] = true
		if c.link != nil {
			after = append(after, c.link)
		}
	}
	for source, err := range j.Origin.Links(ctx, url.Values{}) {
		if err != nil {
			return err
		}
		link := j.compile(source.ID, source.Spec)
		if link == nil {
			return nil
		}
		before = append(before, link)
		if !replaced[source.ID] {
			after = append(after, link)
		}
	}
	fmt.Fprintln(j.Out)
	defer fmt.Fprintln(j.Out)
	effect := report.Diff{Result: diff.Compare(j.Compiler, before, after, time.Now()), Eval: paths}
	if paths == nil {
		return effect.WriteWithoutCommands(j.Out)
	}
	return effect.Write(j.Out, report.Text)
}

// compile returns a stored link, or says why the effect is unknown and returns nil.
func (j *Job) compile(id api.ID, spec []byte) *rules.Link {
	link, err := origin.Stored{Slug: id.Slug, Spec: spec}.Compile(j.Compiler, id.Domain)
	if err != nil {
		fmt.Fprintf(j.Out,
			"\nThe effect on visitors is unknown, because the stored link %s does not compile here: %v\n\n", id, err)
		return nil
	}
	return link
}
