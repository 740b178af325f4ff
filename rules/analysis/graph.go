package analysis

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/plan"
)

// address is a URL that the links answer. host is "" for one that has no links of its own.
type address struct{ host, path, query string }

func (a address) String() string {
	return strings.TrimSuffix(a.host+a.path+"?"+a.query, "?")
}

// follow returns where a Location leads from a host, if that is known to be these links.
func follow(table *rules.Table, host, to string) (address, bool) {
	to, _, _ = strings.Cut(to, "#")
	to, query, _ := strings.Cut(to, "?")
	if !strings.HasPrefix(to, "/") {
		scheme, rest, _ := strings.Cut(to, "://")
		authority, path, _ := strings.Cut(rest, "/")
		host = rules.CanonicalHost(authority)
		if !table.HasDomain(host) {
			return address{}, false
		}
		usual, isWeb := map[string]string{"http": "80", "https": "443"}[strings.ToLower(scheme)]
		if port := (&url.URL{Host: authority}).Port(); !isWeb || port != "" && port != usual {
			return address{}, false
		}
		to = "/" + path
	}
	return address{host, to, query}, true
}

// stop is a node of the graph: a link, as it is reached on one host.
type stop struct {
	address
	chain []rules.Candidate
	exits []exit
	// The fields of Tarjan's algorithm. Stops that lead to each other share a component.
	order, lowest int
	component     *stop
}

// exit is an edge of the graph: a destination that leads to another stop.
type exit struct {
	to          *stop
	destination string
}

type stopKey struct {
	host string
	link *rules.Link
	// path is empty unless the destinations take something from it.
	path string
}

// maxPaths bounds the stops that destinations add for one link on one host.
const maxPaths = 16

// graph has the links that lead to other links.
type graph struct {
	table  *rules.Table
	solver *audience.Solver
	stops  map[stopKey]*stop
	stack  []*stop
	// byLink has each link's stops, and exploring the one whose exits are being followed.
	// Their keys have no path.
	byLink    map[stopKey][]*stop
	exploring map[stopKey]*stop
}

func newGraph(table *rules.Table, solver *audience.Solver) *graph {
	return &graph{
		table: table, solver: solver,
		stops: map[stopKey]*stop{}, byLink: map[stopKey][]*stop{}, exploring: map[stopKey]*stop{},
	}
}

// visit returns the stop at an address, with all that it leads to explored.
func (g *graph) visit(at address, isStart bool) *stop {
	chain := audience.Chain(g.table, at.host, at.path)
	if len(chain) == 0 {
		return nil
	}
	linkKey := stopKey{host: at.host, link: chain[0].Link}
	key := linkKey
	if slices.ContainsFunc(chain, func(hop rules.Candidate) bool { return g.solver.PassesPathOn(hop.Link) }) {
		key.path = at.path
	}
	// Coming back to a link closes a cycle even at another path, which may grow with each lap.
	if known := cmp.Or(g.stops[key], g.exploring[linkKey]); known != nil {
		return known
	}
	if others := g.byLink[linkKey]; len(others) >= maxPaths && !isStart {
		return others[0]
	}
	s := &stop{address: at, chain: chain, order: len(g.stops), lowest: len(g.stops)}
	depth := len(g.stack)
	g.stops[key], g.stack = s, append(g.stack, s)
	g.byLink[linkKey] = append(g.byLink[linkKey], s)
	g.exploring[linkKey] = s
	defer delete(g.exploring, linkKey)
	for _, hop := range chain {
		for _, way := range g.filledDestinations(hop, at.path) {
			next, own := follow(g.table, at.host, way.filled)
			if !own {
				continue
			}
			if to := g.visit(next, false); to != nil {
				s.exits = append(s.exits, exit{to, way.written})
				if to.component == nil {
					s.lowest = min(s.lowest, to.lowest)
				}
			}
		}
	}
	if s.lowest == s.order {
		for _, member := range g.stack[depth:] {
			member.component = s
		}
		g.stack = g.stack[:depth]
	}
	return s
}

// filledDestination is a destination as written, and with what it takes from one path.
type filledDestination struct{ written, filled string }

func (g *graph) filledDestinations(hop rules.Candidate, path string) (ways []filledDestination) {
	for outcome := range hop.Link.Plan().Outcomes() {
		for i := range outcome.Choices {
			written := hop.Link.Destination(&outcome.Choices[i])
			filled := g.solver.FillFromPath(written, func(hole location.Placeholder) string {
				return cmp.Or(audience.Inserts(hop, path, hole.Name), hole.Fallback)
			})
			if hop.Rest != "" && !outcome.DropsRest {
				filled = new(location.Joiner).Join(filled, hop.Rest, "", &plan.QueryFilter{})
			}
			ways = append(ways, filledDestination{written, filled})
		}
	}
	slices.SortFunc(ways, func(a, b filledDestination) int {
		return cmp.Or(cmp.Compare(a.written, b.written), cmp.Compare(a.filled, b.filled))
	})
	return slices.Compact(ways)
}
