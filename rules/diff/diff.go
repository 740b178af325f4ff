// Package diff compares what two sets of links do, whatever they say.
package diff

import (
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
)

// Result is how two sets of links differ.
type Result struct {
	Differences []Difference
	// Unproven has what could be shown neither to differ nor to be the same.
	Unproven []Doubt
	// Clicks is nil unless recorded clicks were replayed.
	Clicks *Clicks

	differ *differ
}

// Equal reports whether every request is proved to get the same answer.
func (r *Result) Equal() bool { return len(r.Differences) == 0 && len(r.Unproven) == 0 }

// Difference is some visitors whose answer changes.
type Difference struct {
	// Link is the slug, alias or pattern that they ask for, as SLUG or HOST/SLUG.
	Link string `json:"link"`
	Who  string `json:"who"`
	// Note says what differs where the answers look alike.
	Note   string `json:"note,omitempty"`
	Before Answer `json:"before"`
	After  Answer `json:"after"`
	// Past is set if all such requests lie before the present.
	Past    bool    `json:"past,omitempty"`
	Witness Witness `json:"witness"`
}

// Answer is what a witness gets.
type Answer struct {
	Status   int    `json:"status"`
	Location string `json:"location"`
	// To is the destination as authored.
	To        string `json:"to,omitempty"`
	Link      string `json:"link,omitempty"`
	Rule      string `json:"rule,omitempty"`
	Variant   string `json:"variant,omitempty"`
	Protected bool   `json:"protected,omitempty"`
	MaxVisits int    `json:"max_visits,omitempty"`
	// Page is the kind of page that answers, if any, and Description says what it holds.
	Page        string `json:"page,omitempty"`
	Description string `json:"description,omitempty"`
}

// Witness is a request that the evaluator has answered in both ways.
type Witness struct {
	// URL is what to give turnout eval: Path, with Host if that matters.
	URL     string            `json:"url"`
	Host    string            `json:"host,omitempty"`
	Path    string            `json:"path"`
	Given   map[string]string `json:"given"`
	Headers map[string]string `json:"headers"`
	IP      string            `json:"ip,omitempty"`
}

// Test returns the request as a test's.
func (w Witness) Test() rules.Test {
	return rules.Test{Given: w.Given, Request: rules.TestRequest{Path: w.URL, IP: w.IP, Headers: w.Headers}}
}

// Doubt is a link that may have changed.
type Doubt struct {
	Link   string `json:"link"`
	Reason string `json:"reason"`
}

// Compare compares two sets of links, all from one compiler, whose plugins need
// not be started. Witnesses are from the present on where they can be.
func Compare(compiler *rules.Compiler, before, after []*rules.Link, present time.Time) *Result {
	d := &differ{
		tables:     [2]*rules.Table{rules.NewTable(before), rules.NewTable(after)},
		solver:     audience.NewSolver(compiler, present),
		sharedSets: map[branchSetsKey]*branchSets{}, reported: map[differenceKey]bool{}, unproven: map[string]bool{},
	}
	d.steadiness = map[string]*steadiness{}
	d.result.differ = d
	d.nameIndex = newNameIndex(d.tables)
	d.survey()
	var odd, refusing []*route
	for _, name := range d.touched {
		for r := range d.routes(name) {
			if r.spelling == oddPath {
				odd = append(odd, r)
				continue
			}
			if !r.aside {
				d.compare(r)
			}
			if len(d.result.Differences) == 0 && !d.refusesAlike(r) {
				refusing = append(refusing, r)
			}
		}
	}
	d.settle()
	// Paths that nobody types would only clutter a list of differences, but they count against a proof.
	if len(d.result.Differences) == 0 {
		d.compareOdd(odd, refusing)
	}
	return &d.result
}

// The sides of a comparison.
const (
	was = iota
	now
)

type differ struct {
	tables [2]*rules.Table
	solver *audience.Solver
	// hosts has "" for any other host, and then the domains.
	hosts []string
	// touched has the names around which a request may go elsewhere.
	touched    []name
	sharedSets map[branchSetsKey]*branchSets
	reported   map[differenceKey]bool
	unproven   map[string]bool
	// postponed has the moves that still lack a witness.
	postponed     []func()
	nameIndex     *nameIndex
	steadiness    map[string]*steadiness
	overlapsSpent int
	result        Result
}
