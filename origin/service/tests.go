package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	fast "github.com/segmentio/encoding/json"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

// maxTestedOthers bounds how many other links' tests a write looks at while it holds the lock.
const maxTestedOthers = 2000

// storedTest is a test and its place among those of its link.
type storedTest struct {
	linkfile.Case
	index int
}

// testsOf compiles links on every core, and returns their tests. One that does not compile has none.
func testsOf(links *finder, tested []*store.Link) (tests []storedTest) {
	compiled := make([]*rules.Link, len(tested))
	specs := make([]*rules.Spec, len(tested))
	onEveryCore(len(tested), func(i int) {
		var err error
		if specs[i], err = linkfile.ParseLink(tested[i].Spec); err == nil {
			compiled[i], _ = links.compiler.Compile(tested[i].Domain, tested[i].Slug, specs[i])
		}
	})
	var keys []origin.Key
	for i, link := range compiled {
		if link == nil {
			continue
		}
		links.compiled[tested[i].ID] = link
		if !link.IsPattern() {
			keys = append(keys, tested[i].Names()[0].Key)
		}
		for index, test := range specs[i].Tests {
			tests = append(tests, storedTest{linkfile.Case{Test: test, Link: link}, index})
		}
	}
	links.readKeys(keys)
	return tests
}

// run returns the tests that pass, and a problem for each of the others.
func run(links *finder, tests []storedTest, verdict string) (passed []storedTest, failed []api.Problem) {
	cases := make([]linkfile.Case, len(tests))
	for i, test := range tests {
		cases[i] = test.Case
	}
	for i, result := range ruletest.Run(links.compiler, links, cases) {
		if result.Passed() {
			passed = append(passed, tests[i])
			continue
		}
		failed = append(failed, api.Problem{
			Link:  api.ID{Domain: result.Link.Domain(), Slug: result.Link.Slug()},
			Field: fmt.Sprintf("tests[%d]", tests[i].index),
			Message: fmt.Sprintf("the test %q %s\n%s", cmp.Or(result.Test.Name, ruletest.Name(result.Case)), verdict,
				strings.TrimSpace(result.Failure())),
		})
	}
	return passed, failed
}

// runTests runs tests against the links as they now are. Only those of the written
// links can refuse a write, and none a restore: a backup may hold a broken test.
func runTests(links *finder, job *write, others []storedTest) error {
	failed := &job.warnings
	if job.note.Kind != api.KindRestore {
		failed = &problems{}
	}
	for edits := range job.edits.Batches() {
		var tested []*store.Link
		for _, edit := range edits {
			if edit.After != nil && edit.After.Tests != store.NoTests && edit.Alters() {
				tested = append(tested, edit.After)
			}
		}
		_, failures := run(links, testsOf(links, tested), "fails")
		failed.add(failures...)
		links.forget()
	}
	if links.err == nil && job.note.Kind != api.KindRestore && failed.count > 0 {
		return failed.refuse(api.Invalid)
	}
	_, broken := run(links, others, "passed before this write, and now fails")
	job.warnings.add(broken...)
	return links.err
}

// testsAtRisk returns the tests of other links that pass now, and ask for a path
// which the write may answer differently.
func (s *Service) testsAtRisk(ctx context.Context, view store.Reader, job *write) ([]storedTest, error) {
	if job.counts == (api.Counts{}) {
		return nil, nil
	}
	filter := store.Filter{Scope: job.scope, Tests: store.RoutedTests, Limit: maxTestedOthers, Specs: true}
	if job.touchesAnyPath {
		filter.Tests = store.AnyTests
	}
	others, err := view.List(ctx, filter)
	if err != nil || len(others) == 0 {
		return nil, err
	}
	// Only what these links ask about is noted, since the edits may be millions.
	edited := map[store.ID]bool{}
	editedSlugs := map[string]bool{}
	asked := make([][]string, len(others))
	for i, other := range others {
		edited[other.ID] = false
		asked[i] = s.askedSlugs(other)
		for _, slug := range asked[i] {
			editedSlugs[slug] = false
		}
	}
	for edit := range job.edits.All() {
		setIfPresent(edited, edit.ID())
		for _, name := range append(edit.Before.Names(), edit.After.Names()...) {
			setIfPresent(editedSlugs, name.Key.Slug)
		}
	}
	var atRisk []*store.Link
	for i, other := range others {
		asksForEdited := slices.ContainsFunc(asked[i], func(slug string) bool { return editedSlugs[slug] })
		if !edited[other.ID] && (job.touchesAnyPath || asksForEdited) {
			atRisk = append(atRisk, &others[i])
		}
	}
	links := newFinder(ctx, view, s.Compiler, job.scope)
	passed, _ := run(links, testsOf(links, atRisk), "fails")
	return passed, links.err
}

func setIfPresent[Key comparable](set map[Key]bool, key Key) {
	if _, present := set[key]; present {
		set[key] = true
	}
}

// askedSlugs returns, folded, the slugs that a link's tests ask for, and those above them.
func (s *Service) askedSlugs(link store.Link) (slugs []string) {
	var spec struct {
		Tests []struct{ Request rules.TestRequest }
	}
	_ = fast.Unmarshal(link.Spec, &spec) // it was checked when it was stored
	for _, test := range spec.Tests {
		request, _ := s.Compiler.Request(&rules.Test{Request: test.Request}) // likewise
		path := cmp.Or(strings.TrimPrefix(location.UnescapePath(request.Path), "/"), link.Slug)
		for end := len(path); end >= 0; end = strings.LastIndexByte(path[:end], '/') {
			slugs = append(slugs, rules.Fold(path[:end]))
		}
	}
	return slugs
}
