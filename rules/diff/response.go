package diff

import (
	"net/http"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/plan"
)

// response has all that an answer depends on besides the request, so that equal
// responses give any visitor the same answer.
type response struct {
	status int
	to     string
	guard  guard
	// filled is to, with a term in place of each part of the path that it inserts.
	// rest is the forwarded path, which is a term too if the route is a class.
	filled, rest string
	// query names the parameters that are forwarded, each ending in a comma.
	query string
	// context has the zone and the languages, if the destination inserts what they shape.
	context string
	pages
}

// wholeQuery differs from the name * only in that it keeps a stray &.
const wholeQuery = "*"

func (d *differ) respond(route *route, side int, b *audience.Branch) response {
	switch {
	case b.Fails:
		return response{status: http.StatusServiceUnavailable}
	case b.Outcome == nil:
		return response{status: http.StatusNotFound}
	}
	hop := route.chains[side][b.Link]
	link := hop.Link
	p := link.Plan()
	if b.Choice == nil {
		return withoutDestination(link, b.Outcome)
	}
	r := response{
		status: b.Outcome.Status,
		to:     link.Destination(b.Choice),
		guard:  guardOf(link, b.Outcome.Name),
	}
	r.filled = d.fill(route, hop, r.to)
	if !b.Outcome.DropsRest {
		r.rest = d.rest(route, hop)
	}
	r.pages = d.pagesOf(route, hop, b.Outcome)
	if location.TakesQuery(r.to) && !b.Outcome.DropsQuery {
		r.query = forwarded(&p.Query)
	}
	for _, key := range location.Inserted(r.to + " " + r.open) {
		switch key {
		case "now", "date", "clock", "hour", "weekday":
			r.context += " " + p.Zone.String()
		case "language", "locale":
			r.context += " " + audience.OfferSpelling(p.Languages, r.to+" "+r.open)
		}
	}
	return r
}

// forwarded writes a filter so that those which allow the same names are equal.
func forwarded(filter *plan.QueryFilter) string {
	if filter.All {
		return wholeQuery
	}
	var text strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(filter.Names))) {
		if !slices.ContainsFunc(filter.Names, func(other string) bool {
			prefix, wild := strings.CutSuffix(other, "*")
			return wild && other != name && strings.HasPrefix(name, prefix)
		}) {
			text.WriteString(name + ",")
		}
	}
	return text.String()
}

// equivalent also knows that a forwarded path is the same as one written out.
func (r response) equivalent(other response) bool { return r.joined() == other.joined() }

func (r response) joined() response {
	r.to, r.filled = r.filled, ""
	switch {
	case r.rest == "" || strings.Contains(r.to, "${") || strings.Contains(r.to, termStart):
	case !strings.Contains(r.rest, "${") && !strings.Contains(r.rest, termStart):
		r.to = new(location.Joiner).Join(r.to, r.rest, "", &plan.QueryFilter{})
		r.rest = ""
	case strings.HasPrefix(r.rest, termStart+tailTerm) && location.TakesQuery(r.to):
		end := strings.IndexAny(r.to+"?", "?#")
		r.to = strings.TrimSuffix(r.to[:end], "/") + "/" + r.rest + r.to[end:]
		r.rest = ""
	}
	return r
}

// plainlyDiffers reports whether the responses differ whatever is inserted into
// them. Parameters that an author wrote count, though a visitor can bring the same.
func (r response) plainlyDiffers(other response) bool {
	a, aWhole := r.fixed(r.rest != other.rest)
	b, bWhole := other.fixed(r.rest != other.rest)
	return r.status != other.status || r.guard != other.guard || r.body != other.body ||
		aWhole && bWhole && a != b || !strings.HasPrefix(a, b) && !strings.HasPrefix(b, a)
}

// fixed returns the destination up to what a request or an encoding can change.
func (r response) fixed(pathVaries bool) (start string, whole bool) {
	to := r.to
	end := strings.IndexAny(to+"?", "?#")
	if pathVaries {
		to = strings.TrimSuffix(to[:end], "/")
	} else if r.rest != "" {
		to = strings.TrimSuffix(to[:end], "/") + to[end:]
	}
	if end := strings.IndexFunc(to, func(c rune) bool { return c > '~' || c == '$' || c == ' ' }); end >= 0 {
		return strings.TrimSuffix(to[:end], "/"), false
	}
	return to, !pathVaries
}

// note says what differs where the destinations do not show it.
func (r response) note(other response) string {
	switch {
	case r.status != other.status || r.to != other.to:
		return ""
	case r.guard != other.guard:
		return r.guard.note(other.guard)
	case r.body != other.body:
		return "the body differs"
	case r.card != other.card:
		return "the card differs"
	case r.query != other.query:
		return "forward_query differs"
	case r.rest != other.rest:
		return "the forwarded path differs"
	case r.filled != other.filled:
		return "the captures differ"
	case r.context != other.context:
		return "timezone or languages change what the destination inserts"
	}
	return ""
}

// hints returns the parts of a request that can bring out a difference.
func (m move) hints(solver *audience.Solver) (hints []audience.Hint) {
	hints = m.groups[was].pageHints(m.groups[now].pages)
	for _, g := range m.groups {
		for name := range strings.SplitSeq(g.query+",utm_source,other", ",") {
			if name != "" {
				hints = append(hints, audience.Hint{Key: "query." + strings.Replace(name, "*", "other", 1), Value: "1"})
			}
		}
	}
	for _, g := range m.groups {
		for _, key := range location.Inserted(g.to + " " + g.open) {
			var values []string
			if offer := g.candidate.Link.Plan().Languages; offer != nil && (key == "language" || key == "locale") {
				for _, tag := range offer.Tags {
					values = append(values, tag.Locale, tag.Language, "sw,"+tag.Locale)
				}
			}
			all := solver.Hints(key, values...)
			hints = append(hints, all[:min(len(all), 60)]...)
		}
	}
	return hints
}
