package analysis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/internal/pathset"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// parsedPattern is a pattern's link, and the paths that it matches.
type parsedPattern struct {
	link    *rules.Link
	pattern *pattern.Pattern
	paths   *pathset.Set
}

// rank is the same for the patterns that tie.
type rank struct {
	domain, kinds string
	priority      int
	hasRest       bool
}

// overlaps finds the patterns and forward_path slugs that others hide, and the patterns that tie.
func (c *checker) overlaps() map[*rules.Link][]finding {
	found := map[*rules.Link][]finding{}
	ranks := map[rank][]parsedPattern{}
	for _, entry := range c.set.Entries {
		link, p := entry.Link, entry.Link.Plan()
		if p.Disabled || !link.IsPattern() && (!p.ForwardPath || link.Slug() == rules.NotFoundSlug) {
			continue
		}
		if standing := audience.Contest(c.set.Table, link); standing.Hidden {
			found[link] = []finding{{"", c.describeHidden(link, standing.By)}}
		} else if link.IsPattern() {
			parsed := audience.PatternOf(link)
			r := rank{domain: link.Domain(), priority: p.Priority, hasRest: parsed.RestAt >= 0}
			for _, segment := range parsed.Segments {
				r.kinds += strconv.Itoa(int(segment.Kind))
			}
			ranks[r] = append(ranks[r], parsedPattern{link, parsed, pathset.Of(parsed)})
		}
	}
	for _, tied := range ranks {
		c.findTies(tied, found)
	}
	return found
}

func (c *checker) describeHidden(link *rules.Link, by []*rules.Link) string {
	if len(by) == 0 {
		return "this pattern matches no path"
	}
	const named = 5
	var names []string
	for _, other := range by[:min(named, len(by))] {
		names = append(names, strconv.Quote(other.Slug()))
	}
	if len(by) > named {
		names = append(names, fmt.Sprintf("%d more", len(by)-named))
	}
	takers := english.WordSeries(names, "and") + english.PluralWord(len(by), " takes", " together take")
	message := "this pattern is hidden: " + takers + " every path that it matches"
	if !link.IsPattern() {
		message = "forward_path is hidden: " + takers + " every path below " + strings.TrimSuffix(link.Path(), "/") + "/"
	}
	if slices.ContainsFunc(by, func(other *rules.Link) bool {
		return other.IsPattern() && c.solver.Refusals(other, audience.PatternOf(other)) != nil
	}) {
		message += ", unless a capture would put .. into a destination"
	}
	return message + "; remove it, or change one of them or its priority"
}

// findTies warns each pattern of one to which it loses a tie.
func (c *checker) findTies(tied []parsedPattern, found map[*rules.Link][]finding) {
	if len(tied) == 1 {
		return
	}
	slices.SortFunc(tied, func(a, b parsedPattern) int { return pattern.BreakTie(a.pattern, b.pattern) })
	sets := make([]*pathset.Set, len(tied))
	for i := range tied {
		sets[i] = tied[i].paths
	}
	index := pathset.NewIndex(sets)
	for i, loser := range tied {
		near := index.Near(loser.paths)
		better, _ := slices.BinarySearch(near, i)
		var winners []parsedPattern
		for _, j := range near[:min(better, pattern.MaxAlike)] {
			winners = append(winners, tied[j])
		}
		if message := c.tie(loser, winners); message != "" {
			found[loser.link] = []finding{{"", message}}
		}
	}
}

// tie looks for a path that a pattern loses to one of the winners, which does not just nest inside it.
func (c *checker) tie(loser parsedPattern, winners []parsedPattern) string {
	if len(winners) == 0 {
		return ""
	}
	sets := make([]*pathset.Set, len(winners))
	for i := range winners {
		sets[i] = winners[i].paths
	}
	classes, _ := pathset.Classes(loser.paths, sets) // each path is put to the matcher
	for _, class := range classes {
		if len(class.In) == 0 {
			continue
		}
		winner := winners[class.In[0]]
		if _, nests := pathset.Covered(winner.paths, []*pathset.Set{loser.paths}); nests == pathset.Yes {
			continue
		}
		for _, path := range class.Paths {
			first, _, _ := rules.Match(c.set.Table, loser.link.Domain(), path) // a Table never fails
			outranked, _ := rules.Outranked(c.set.Table, loser.link.Domain(), path)
			if first == winner.link && slices.Contains(outranked, loser.link) {
				return fmt.Sprintf("this pattern ties with %q: both match %s, which goes to that one; "+
					"give the one that should win a higher priority", winner.link.Slug(), path)
			}
		}
	}
	return ""
}
