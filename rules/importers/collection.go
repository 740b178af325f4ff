package importers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkwriter"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

// collection gathers the lines of all files, and admits only what will load.
type collection struct {
	Options
	compiler *rules.Compiler
	links    []linkwriter.Link
	// size counts links and rules, since overlapping routes multiply both.
	size int
	// lines become links only when all are known, since they overlap.
	lines []*line
	// expectedLinks is how many links an API said that it has, and receivedLinks how many the files hold.
	expectedLinks, receivedLinks int
	// paged is set if the API's answers point to a next page, and ended once the last page has been read.
	paged, ended bool

	// failure is set once a limit is passed.
	failure error

	losses []Loss
	listed map[Loss]bool
	notes  []string
}

func newCollection(options Options) *collection {
	return &collection{Options: options, compiler: stdvars.Compiler(), listed: map[Loss]bool{}}
}

// reportLoss records, once, something that the import could not carry over.
func (c *collection) reportLoss(at place, format string, args ...any) {
	if len(c.losses) == maxLosses {
		c.failure = cmp.Or(
			c.failure,
			fmt.Errorf("over 100,000 things cannot be carried over; the first is %s", c.losses[0]),
		)
		return
	}
	loss := Loss{at.file, at.line, strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "; ")}
	if !c.listed[loss] {
		c.listed[loss] = true
		c.losses = append(c.losses, loss)
	}
}

func (c *collection) note(text string) {
	if !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

func (c *collection) full() bool { return max(c.size, len(c.lines)) > maxLinks }

func (c *collection) finish() error {
	if c.receivedLinks < c.expectedLinks {
		c.note(
			fmt.Sprintf("the service has %d links, but these files hold %d; fetch the other pages too", c.expectedLinks,
				c.receivedLinks),
		)
	} else if c.paged && !c.ended {
		c.note("each of these pages points to a next one; fetch the other pages too")
	}
	return c.addRoutes()
}

// checkRule says why a rule would not compile, so that it alone can be left out.
func (c *collection) checkRule(rule rules.Rule) error {
	_, err := c.compiler.Compile("", "rule", &rules.Spec{Rules: []rules.Rule{rule}})
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "rules[0].", ""))
	}
	return nil
}

// escapePlaceholders writes another service's URL so that nothing in it is a placeholder.
func escapePlaceholders(url string) string {
	return strings.ReplaceAll(strings.TrimSpace(url), "${", "$${")
}

// require adds "key has one of these values" to a condition. A map has each key
// once, so a repeated one goes under a double negation.
func require(when *rules.When, key string, values ...string) {
	for when.Terms[key] != nil {
		if when.Not == nil {
			when.Not = &rules.When{Not: &rules.When{}}
		}
		when = when.Not.Not
	}
	if when.Terms == nil {
		when.Terms = map[string][]string{}
	}
	when.Terms[key] = values
}

// exclude adds "not this" to a condition. Call it last: require cannot add to the result.
func exclude(when *rules.When, not rules.When) {
	for when.Not != nil {
		when = when.Not.Not
	}
	when.Not = &not
}

// split returns the items of a list in one piece of text, without blank ones.
func split(text, separators string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}
