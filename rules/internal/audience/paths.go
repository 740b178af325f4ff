package audience

import (
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/pathset"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// PatternOf returns the pattern of a link that has one.
func PatternOf(link *rules.Link) *pattern.Pattern {
	p, _ := pattern.Parse(link.Slug()) // it was parsed when the link was compiled
	return p
}

// KeyOfPath returns the key of the slugs that a path, as sent, is a spelling of.
func KeyOfPath(path string) string {
	return rules.Fold(location.UnescapePathInto(new([]byte), strings.TrimPrefix(path, "/")))
}

// PathTo returns a path at which a link is asked first, on its own domain.
func (v *Solver) PathTo(table *rules.Table, link *rules.Link) (path string, ok bool) {
	if !link.IsPattern() && link.Slug() != rules.NotFoundSlug {
		return link.Path(), true
	}
	if v.lastPath.link != link {
		v.lastPath.link, v.lastPath.path = link, Contest(table, link).Path
		if v.lastPath.path == "" && !link.IsPattern() {
			v.lastPath.path = PathOf(link.Slug()) // the link that takes it may leave some visitors to not_found
		}
	}
	return v.lastPath.path, v.lastPath.path != ""
}

// Standing says whether a link wins any of the paths that it competes for.
type Standing struct {
	// Path is one that it wins, or "" if none was found.
	Path string
	// Hidden is set if it is proved to win none. By then has links that take them all.
	Hidden bool
	By     []*rules.Link
}

// maxTakers bounds the links that are found to take one link's paths.
const maxTakers = 64

// Contest looks for a path that a link wins on its own domain: a match of its
// pattern, a path below its forward_path slug, or for not_found one that no link has.
//
// It asks the matcher who wins a path, rules out all that winner's paths, and tries
// again. Ranks do not depend on the path, so a link that wins once wins wherever both match.
func Contest(table *rules.Table, link *rules.Link) (standing Standing) {
	path := link.Path()
	paths := func() *pathset.Set { return pathset.Of(PatternOf(link)) }
	switch {
	case link.Slug() == rules.NotFoundSlug:
		path = PathOf(link.Slug())
		paths = func() *pathset.Set { return pathset.Matching("/.*") }
	case !link.IsPattern():
		path = strings.TrimSuffix(path, "/") + "/" + Stray
		paths = func() *pathset.Set { return pathset.ExactlyBelow(link.Slug()) }
	}
	var own *pathset.Set
	var taken []*pathset.Set
	for range maxTakers {
		winner, rest, _ := rules.Match(table, link.Domain(), path) // a Table never fails
		if winner == link && (link.IsPattern() || rest != "") || winner == nil && link.Slug() == rules.NotFoundSlug {
			return Standing{Path: path}
		}
		if set := takenWith(table, link, winner, path); set != nil {
			taken = append(taken, set)
			if winner != nil && winner != link && !slices.Contains(standing.By, winner) {
				standing.By = append(standing.By, winner)
			}
		} else if own != nil {
			break
		}
		if own == nil {
			own = paths()
		}
		var covered pathset.Answer
		if path, covered = pathset.Covered(own, taken); covered != pathset.No {
			standing.Hidden = covered == pathset.Yes
			break
		}
	}
	return standing
}

// takenWith returns the paths that a link loses as it loses this one, or nil if that is not known.
func takenWith(table *rules.Table, link, winner *rules.Link, path string) *pathset.Set {
	domain := link.Domain()
	if winner != nil && !winner.IsPattern() {
		domain = winner.Domain()
	}
	if domain != link.Domain() && link.Slug() != rules.NotFoundSlug {
		return nil
	}
	names, _ := table.Find(domain, KeyOfPath(path))
	if i := slices.IndexFunc(names, func(n rules.Name) bool { return n.Slug != rules.NotFoundSlug }); i >= 0 {
		return pathset.Spellings(names[i].Slug)
	}
	outranked, _ := rules.Outranked(table, link.Domain(), path)
	if winner == nil || link.Slug() != rules.NotFoundSlug && !slices.Contains(outranked, link) {
		return nil
	}
	if winner.IsPattern() {
		return pathset.Of(PatternOf(winner))
	}
	_, rest, _ := rules.Match(table, link.Domain(), path)
	prefix := strings.TrimSuffix(path, rest)
	names, _ = table.Find(domain, KeyOfPath(prefix))
	for _, name := range names {
		if len(names) == 1 {
			return pathset.Below(name.Slug)
		}
		// Among slugs that fold alike, only the exact spelling is sure to reach this one.
		if exactly := pathset.ExactlyBelow(name.Slug); name.Link == winner && exactly.Holds(path) {
			return exactly
		}
	}
	return nil
}
