package importers

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/rules/linkwriter"
	"github.com/turnout-edge/turnout/internal/rules/stdvars"
	"github.com/turnout-edge/turnout/rules"
)

// collection gathers the links of all files, and admits only what will load.
type collection struct {
	compiler *rules.Compiler
	links    []linkwriter.Link
	claims   map[address]claim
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

// claim is the link that first took an address.
type claim struct {
	at   place
	spec *rules.Spec
}

func newCollection() *collection {
	return &collection{compiler: stdvars.Compiler(), claims: map[address]claim{}, listed: map[Loss]bool{}}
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

func (c *collection) full() bool { return c.size > maxLinks }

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

// draft is a link as a reader made it, not yet checked.
type draft struct {
	address
	at   place
	spec rules.Spec
	// others are more addresses of the same link.
	others  []address
	comment string
}

// disable imports a link switched off. Where its protection cannot be carried over, it would
// otherwise be open to all.
func (c *collection) disable(d *draft, reason string) {
	d.spec.Disabled = true
	d.comment = "Disabled: " + reason
	c.reportLoss(d.at, "%s is imported disabled: %s", d.address, reason)
}

// add admits a link. Its other addresses become aliases, or links on their own domains.
func (c *collection) add(d draft) {
	if d.spec.To == "" && len(d.spec.Rules) == 0 {
		c.reportLoss(d.at, "%s is left out: it has no destination", d.address)
		return
	}
	d.spec.Title = strings.TrimSpace(d.spec.Title)
	c.size += 1 + len(d.spec.Rules)
	owners := map[string]*rules.Spec{} // the link made so far on each domain
	for _, written := range append([]address{d.address}, d.others...) {
		a, err := written.canonical()
		if err == nil {
			_, err = c.compiler.Compile(a.domain, a.slug, &d.spec)
		}
		switch first, taken := c.claims[a]; {
		case err != nil:
			c.reportLoss(d.at, "%s is left out: %v", written, err)
		case taken && !answersAlike(*first.spec, d.spec):
			c.reportLoss(d.at, "%s is left out: %s already has that slug, and answers differently", written, first.at)
		case taken:
			if first.spec != owners[a.domain] {
				c.note("links that are given twice, and answer alike, are written once")
			}
		case owners[a.domain] != nil:
			owner := owners[a.domain]
			owner.Aliases = append(owner.Aliases, a.slug)
			c.claims[a] = claim{d.at, owner}
		default:
			spec := d.spec
			owners[a.domain] = &spec
			c.claims[a] = claim{d.at, &spec}
			c.links = append(c.links, linkwriter.Link{Domain: a.domain, Slug: a.slug, Spec: &spec, Comment: d.comment})
		}
	}
}

func answersAlike(a, b rules.Spec) bool {
	a.Title = b.Title
	a.Tags = b.Tags
	a.Aliases = b.Aliases
	return reflect.DeepEqual(a, b)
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
