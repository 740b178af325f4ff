package service

import (
	"cmp"
	"context"
	"errors"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/pattern"
)

var errDryRun = errors.New("rolled back on purpose")

// commit runs a write under the write lock. Its steps call change at most once.
func (s *Service) commit(ctx context.Context, job *write, work steps) error {
	var before store.Head
	var tried *comparison
	err := s.inTurn(ctx, job, func(ctx context.Context, tx store.Tx) (err error) {
		before = tx.Head()
		job.revision = before.Revision
		if err := work(ctx, tx); err != nil {
			return err
		}
		if job.DryRun {
			tried, err = s.comparisonOf(ctx, tx, job)
			return cmp.Or(err, errDryRun)
		}
		job.revision = tx.Head().Revision
		return nil
	})
	if errors.Is(err, errDryRun) {
		job.effect, err = s.effectOf(ctx, tried, job.Replay)
		return err
	}
	if err == nil && job.revision > before.Revision {
		s.Log.Info("committed", "revision", job.revision, "author", job.note.Author, "links", job.edits.Len())
		s.copyToRegions(origin.Poll{Epoch: before.Epoch, Cursor: before.Revision}, job.edits.Len())
		s.local.await(ctx, job.revision)
	}
	return err
}

// change stores a write's edits, and is the one way by which links change. The POPs
// must understand the new links, and their tests must pass against the result.
func (s *Service) change(ctx context.Context, tx store.Tx, job *write) error {
	if job.forbidden != nil || job.edits.Len() == 0 && job.note.Domains == nil {
		return job.forbidden
	}
	if err := job.checkDeletes(ctx, tx); err != nil {
		return err
	}
	if err := job.checkBlockedNames(ctx, tx); err != nil {
		return err
	}
	if err := job.checkSupport(); err != nil {
		return err
	}
	atRisk, err := s.testsAtRisk(ctx, tx, job)
	if err != nil {
		return err
	}
	job.note.Time = now()
	if err := tx.Apply(ctx, job.note, job.edits.Batches()); err != nil {
		return explainClash(err)
	}
	if err := leaveMarks(ctx, tx, job); err != nil {
		return err
	}
	links := newFinder(ctx, tx, s.Compiler, job.scope)
	for domain := range job.patternDomains {
		if err := checkPatternLimits(links, domain); err != nil {
			return err
		}
	}
	job.warnings.add(job.lists.warnings()...)
	return runTests(links, job, atRisk)
}

func explainClash(err error) error {
	clash, ok := errors.AsType[store.ClashError](err)
	if !ok {
		return err
	}
	field := "aliases"
	if clash.Name == clash.Slug {
		field = "slug"
	}
	return refuseProblems(api.Conflict,
		api.Problem{Link: api.ID{Domain: clash.Domain, Slug: clash.Slug}, Field: field, Message: clash.Error()})
}

// checkPatternLimits refuses a write that leaves a domain's patterns past a limit.
func checkPatternLimits(links *finder, domain string) error {
	var tree pattern.Tree
	for _, link := range links.snapshot(origin.Key{Domain: domain, Slug: rules.PatternsKey}).Links {
		parsed, err := pattern.Parse(link.Slug)
		if err == nil {
			err = tree.Add(parsed)
		}
		if err != nil {
			return refuseProblems(api.Invalid,
				api.Problem{Link: api.ID{Domain: domain, Slug: link.Slug}, Field: "slug", Message: err.Error()})
		}
	}
	return links.err
}
