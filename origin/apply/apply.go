package apply

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/internal/base/massdelete"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/report"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

const progressEvery = 10_000

// Files is some link files to apply.
type Files struct {
	// Set was loaded from Paths, with each link's JSON.
	Set          *linkfile.Set
	Paths        []string
	Owner        string
	Adopt, Prune bool
	Overwrite    Overwrite
}

// applying is an apply in progress.
type applying struct {
	*Job
	Files
	links map[api.ID]*linkfile.Entry
	// planned is the origin's plan, less the deletions that were not asked for.
	planned api.Plan
	// settled has the plan's steps that only take a mark away.
	settled []api.Step
}

// Apply tests the files, and makes the origin hold their links, all or nothing. It
// returns the revision that has them. In a dry run the origin checks everything,
// and rolls back.
func (j *Job) Apply(ctx context.Context, files Files) (int64, error) {
	a := &applying{Job: j, Files: files}
	tests := report.Tests{Results: ruletest.Run(a.Set.Compiler, a.Set.Table, a.Set.Tests)}
	if len(tests.Results) > 0 {
		if err := tests.Write(a.Out, report.Text); err != nil {
			return 0, err
		}
	}
	shown, err := a.plan(ctx)
	if !tests.Passed() {
		if err != nil || len(shown.steps) > 0 || slices.ContainsFunc(tests.Results, failsWithoutALink) {
			return 0, errors.New("nothing was stored, because tests fail")
		}
		// A write may break another link's stored test, and an export must still apply back.
		shown.notes = append(shown.notes, "Warning: tests fail, but the origin already holds them and their links.")
	}
	if err != nil {
		return 0, err
	}
	if err := a.checkBlankFiles(shown.count(api.Prune)); err != nil {
		return 0, err
	}
	if err := a.checkMarks(); err != nil {
		return 0, err
	}
	shown.print(j.Out)
	if len(shown.steps) == 0 {
		return a.planned.Revision, a.settle(ctx)
	}
	if j.DryRun {
		if err := a.printEffect(ctx, a.outcome(), a.Paths); err != nil {
			return 0, err
		}
	}
	if err := a.allowDeletes(shown.count(api.Prune)); err != nil {
		return 0, err
	}
	return a.commit(ctx)
}

// allowDeletes makes the origin's check here too, so that a dry run with the read token has it.
func (a *applying) allowDeletes(count int) error {
	if err := a.askToDelete(count); err != nil {
		return err
	}
	if a.MaxDeletes != nil && count > *a.MaxDeletes {
		return fmt.Errorf("nothing was stored, because the plan deletes %s, and --max-deletes is %d",
			report.Count(count, "link"), *a.MaxDeletes)
	}
	if a.MaxDeletes == nil && massdelete.Is(massdelete.Loss{Deleted: count, Had: a.planned.Owned}) {
		return errors.New("nothing was stored: " + api.MassDelete(count))
	}
	a.MaxDeletes = nil
	if count > massdelete.Few {
		a.MaxDeletes = &count // or the origin may refuse them as a mass delete
	}
	return nil
}

// checkBlankFiles refuses to prune beside a file that says nothing, which is what
// a failed script or a bad merge leaves. It is harmless while nothing is deleted.
func (a *applying) checkBlankFiles(deletes int) error {
	blank := strings.Join(a.Set.Blank(), ", ")
	if blank == "" || !a.Prune {
		return nil
	}
	const advice = "if that is meant, write links: {} there, or delete the file"
	if deletes > 0 {
		return fmt.Errorf("nothing was stored: --prune would delete %s, and there are no links in %s; %s",
			report.Count(deletes, "link"), blank, advice)
	}
	fmt.Fprintf(a.Out, "Warning: there are no links in %s, so --prune will refuse to delete any; %s.\n", blank, advice)
	return nil
}

// failsWithoutALink finds a failing test that is stored with no link, and so is not the origin's.
func failsWithoutALink(result ruletest.Result) bool { return !result.Passed() && result.Link == nil }

// plan asks the origin what differs.
func (a *applying) plan(ctx context.Context) (shown *plan, err error) {
	entries := a.Set.Entries
	request := api.PlanRequest{Owner: a.Owner, Adopt: a.Adopt, Brief: true, Settle: true}
	request.Links = make([]api.Wanted, len(entries))
	a.links = make(map[api.ID]*linkfile.Entry, len(entries))
	for i, entry := range entries {
		id := api.ID{Domain: entry.Link.Domain(), Slug: entry.Link.Slug()}
		a.links[id] = entry
		request.Links[i] = api.Wanted{ID: id, Pattern: id.IsPattern(), Digest: origin.Digest(entry.JSON)}
	}
	if a.planned, err = a.Origin.Plan(ctx, request); err != nil {
		return nil, err
	}
	if err := a.checkSteps(); err != nil {
		return nil, err
	}
	if err := a.clashes(); err != nil {
		return nil, err
	}
	kept := 0
	steps := a.planned.Steps
	a.planned.Steps = steps[:0]
	for _, s := range steps {
		// Without --prune the files may be only some of the owner's, and say nothing of the links that they lack.
		silent := !a.Prune && a.links[s.ID] == nil
		switch {
		case silent && s.Action == api.Prune:
			kept++
		case silent:
		case s.Action == api.Settle:
			a.settled = append(a.settled, s)
		default:
			a.planned.Steps = append(a.planned.Steps, s)
		}
	}
	return a.describe(kept), nil
}

// checkSteps refuses a plan that writes links which were not sent.
func (a *applying) checkSteps() error {
	for _, s := range a.planned.Steps {
		if s.Action != api.Prune && s.Action != api.Settle && a.links[s.ID] == nil {
			return fmt.Errorf("nothing was stored: the origin would write the link %s, which the files do not hold; "+
				"upgrade the origin", s.ID)
		}
	}
	return nil
}

func (a *applying) clashes() error {
	var clashes linkfile.Errors
	for _, s := range a.planned.Steps {
		if s.Action == api.Clash {
			message := fmt.Sprintf("%s belongs to the owner %q; to take it over, add --adopt", s.ID, s.Owner)
			clashes = append(clashes, a.links[s.ID].Diagnose("", message))
		}
	}
	if clashes != nil {
		return clashes
	}
	return nil
}

// describe returns the plan to show. kept counts the owner's links that the files lack, but that stay.
func (a *applying) describe(kept int) *plan {
	shown := &plan{steps: make([]step, len(a.planned.Steps))}
	for i, s := range a.planned.Steps {
		shown.steps[i] = step{id: s.ID, action: s.Action, from: s.Owner, to: a.Owner}
		if s.Mark != nil {
			shown.steps[i].editedBy = s.Mark.Author
		} else if s.Action == api.Adopt && s.Digest != origin.Digest(a.links[s.ID].JSON) {
			shown.steps[i].editedBy = s.EditedBy
		}
	}
	shown.unchanged = new(len(a.links) - len(shown.steps) + shown.count(api.Prune))
	if shown.count(api.Adopt) > 0 {
		shown.notes = append(shown.notes, "Warning: a later apply --prune deletes each adopted link that its files lack. "+
			"To put links back with their own owners, use export --backup and apply --restore.")
	}
	if kept > 0 {
		shown.notes = append(shown.notes,
			fmt.Sprintf("Kept: %s of the owner %q that the files do not hold; --prune deletes them.",
				report.Count(kept, "link"), a.Owner))
	}
	return shown
}

func (a *applying) outcome() []changedLink {
	links := make([]changedLink, 0, len(a.planned.Steps))
	for _, s := range a.planned.Steps {
		var link *rules.Link
		if s.Action != api.Prune {
			link = a.links[s.ID].Link
		}
		links = append(links, changedLink{s.ID, link})
	}
	return links
}

// settle tells the origin of the marked links that the files agree with, when there is nothing else to store.
func (a *applying) settle(ctx context.Context) error {
	if a.DryRun || len(a.settled) == 0 {
		return nil
	}
	if _, err := a.send(ctx); err != nil {
		return a.explain(err)
	}
	fmt.Fprintf(a.Out, "The files now agree with what the API or a revert did to %s.\n",
		report.Count(len(a.settled), "link"))
	return nil
}

func (a *applying) send(ctx context.Context) (api.Written, error) {
	batch := api.Batch{Write: a.Write, Owner: a.Owner, Adopt: a.Adopt, Verbatim: true}
	if a.Prune {
		batch.Base = &a.planned.Revision
	}
	return a.Origin.Apply(ctx, batch, a.operations())
}

func (a *applying) commit(ctx context.Context) (int64, error) {
	began := time.Now()
	written, err := a.send(ctx)
	if err != nil {
		return 0, a.explain(err)
	}
	a.printResult("Applied", written, time.Since(began))
	return written.Revision, nil
}

func (a *applying) operations() iter.Seq[api.Operation] {
	steps := a.planned.Steps
	return func(yield func(api.Operation) bool) {
		for _, s := range a.settled {
			if !yield(api.Operation{ID: s.ID, Pattern: s.IsPattern(), Replaces: s.Digest, Settle: true}) {
				return
			}
		}
		for i, s := range steps {
			operation := api.Operation{ID: s.ID, Pattern: s.IsPattern(), Replaces: s.Digest, Overwrite: s.Mark != nil}
			if s.Action != api.Prune {
				operation.Link = a.links[s.ID].JSON
			}
			if !yield(operation) {
				return
			}
			if sent := i + 1; sent%progressEvery == 0 && sent < len(steps) {
				fmt.Fprintf(a.Progress, "sent %d of %d\n", sent, len(steps))
			}
		}
		if len(steps) >= progressEvery {
			fmt.Fprintf(a.Progress, "sent all %d; testing and storing them\n", len(steps))
		}
	}
}

// explain turns the origin's refusal into errors that name a file and a line.
func (a *applying) explain(err error) error {
	refused := refusal(err)
	switch {
	case refused == nil:
		return fmt.Errorf("%w; either all was stored or nothing, so apply again", err)
	case a.DryRun && refused.Status == http.StatusForbidden:
		fmt.Fprintln(a.Out, "Dry run: nothing was stored. With the read token, the origin's own checks are not run.")
		return nil
	}
	var located linkfile.Errors
	for _, problem := range refused.Problems {
		if link, ok := a.links[problem.Link]; ok {
			located = append(located, link.Diagnose(problem.Field, "the origin refuses "+problem.String()))
		}
	}
	if len(located) == 0 {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	fmt.Fprintln(a.Out, "Nothing was stored.")
	return located
}
