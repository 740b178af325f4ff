package audience

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/condition"
)

var systems = strings.NewReplacer("ios", "iOS", "android", "Android", "windows", "Windows", "macos", "macOS",
	"linux", "Linux", "chromeos", "ChromeOS", "other", "another OS", "unknown", "an unknown OS")

// phrase puts a group into words: who and where first, and then the rest.
func (s *Space) phrase(clauses []clause) string {
	who := ""
	where := ""
	bots := false
	var rest []string
	for _, c := range clauses {
		names, negated := c.members()
		switch name := c.dimension.name; {
		case names != "" && name == placeDimension:
			where = " in "
			if negated {
				where = " outside "
			}
			where += strings.Replace(names, "unknown", "an unknown country", 1)
		case names != "" && name == "os" && s.standard[name] && !negated:
			who = systems.Replace(names)
		case names != "" && name == "os" && s.standard[name]:
			rest = append(rest, "not "+systems.Replace(names))
		case names != "" && negated:
			rest = append(rest, name+" not "+names)
		case names != "":
			rest = append(rest, name+" "+names)
		case name == "bot" && s.standard[name]:
			if c.cells[0] { // the first cell is false
				rest = append(rest, "not bots")
			} else {
				bots = true
			}
		default:
			rest = append(rest, s.clauseText(c))
		}
	}
	switch {
	case bots && who != "":
		who = "bots on " + who
	case bots:
		who = "bots"
	case who == "" && len(clauses) == 0:
		who = "everyone"
	case who == "":
		who = "visitors"
	}
	if len(rest) > maxClauses {
		rest = append(rest[:maxClauses], fmt.Sprintf("and %d more conditions", len(rest)-maxClauses))
	}
	// Clauses come latest dimension first. Put them in the order of the rules.
	slices.Reverse(rest[:min(len(rest), maxClauses)])
	return strings.Join(append([]string{who + where}, rest...), ", ")
}

// members lists the values that a clause allows or, if fewer, those that it
// does not. It returns "" if they cannot be listed, or are too many.
func (c clause) members() (names string, negated bool) {
	d := c.dimension
	if _, isListed := d.values.(listedValues); !isListed && d.name != placeDimension {
		return "", false
	}
	var in, out []string
	for i, x := range d.samples {
		switch {
		case x.detail != "" && x.text != "": // a subdivision, which a list of countries cannot express
			return "", false
		case x.detail != "": // a continent with no country
		case c.cells[d.cellOf[i]]:
			in = append(in, cmp.Or(x.text, "unknown"))
		default:
			out = append(out, cmp.Or(x.text, "unknown"))
		}
	}
	negated = len(out) < len(in)
	if negated {
		in = out
	}
	switch last := len(in) - 1; {
	case last < 0 || last >= maxClauses:
		return "", false
	case last == 0:
		return in[0], negated
	default:
		return strings.Join(in[:last], ", ") + " or " + in[last], negated
	}
}

// clauseText puts into words a clause whose values cannot be listed.
func (s *Space) clauseText(c clause) string {
	d := c.dimension
	switch d.values.(type) {
	case buckets:
		if i := slices.IndexFunc(s.dimensions,
			func(other *dimension) bool { return other.values == d.values }); i != d.index {
			return c.bucketRanges() + " of the other link"
		}
		return c.bucketRanges()
	case unknown:
		// The cells are misses, holds and, if the test can fail, fails.
		if len(c.cells) > 2 && c.cells[2] && !c.cells[0] && !c.cells[1] {
			return d.atoms[0].String() + " fails"
		} else if c.cells[0] && c.cells[1] {
			return d.atoms[0].String() + " does not fail"
		}
		return s.literal(d.atoms[0], c.cells[1])
	}
	var terms []string
	for left := slices.Clone(c.cells); slices.Contains(left, true); {
		if len(terms) == maxGroups {
			terms = append(terms, "...")
			break
		}
		terms = append(terms, s.term(c, left))
	}
	if len(terms) > 1 {
		return "(" + strings.Join(terms, " or ") + ")"
	}
	return terms[0]
}

// term describes the first cell in left with tests from the rules, as in "hour >= 9 and hour <
// 17". It adds tests until they allow no cell outside the clause, and then clears in left the
// cells that they allow.
func (s *Space) term(c clause, left []bool) string {
	cell := slices.Index(left, true)
	inside := slices.Repeat([]bool{true}, len(left)) // the cells that the chosen tests allow
	var chosen []*atom
	for len(chosen) < maxClauses {
		// The best test excludes the most unwanted cells or, in a tie, keeps the most wanted ones.
		var best *atom
		bestScore := 0
		for _, a := range c.dimension.atoms {
			excluded, kept := 0, 0
			for k, passes := range a.passes {
				if agrees := passes == a.passes[cell]; inside[k] && !agrees && !c.cells[k] {
					excluded++
				} else if inside[k] && agrees && left[k] {
					kept++
				}
			}
			if score := excluded*(len(left)+1) + kept; excluded > 0 && score > bestScore {
				best, bestScore = a, score
			}
		}
		if best == nil {
			break
		}
		chosen = append(chosen, best)
		for k, passes := range best.passes {
			inside[k] = inside[k] && passes == best.passes[cell]
		}
	}
	var literals []string
	for _, a := range chosen {
		literals = append(literals, s.literal(a, a.passes[cell]))
	}
	for k := range left {
		left[k] = left[k] && !inside[k]
	}
	return strings.Join(literals, " and ")
}

// literal writes an atom or its negation. It adds the time zone or the languages where the links
// differ in them.
func (s *Space) literal(a *atom, passes bool) string {
	n := a.Node
	if !passes {
		n = &condition.Node{Op: condition.Not, Kids: []*condition.Node{n}}
	}
	text := n.String()
	for _, other := range a.dimension.atoms {
		if a.zoneName != "" && other.zoneName != "" && other.zoneName != a.zoneName {
			return text + " in " + a.zoneName
		} else if other.offerName != a.offerName {
			return text + " given languages [" + a.offerName + "]"
		}
	}
	return text
}

// bucketRanges writes a clause on buckets, as in "buckets 0 to 10 and 50 to 100".
func (c clause) bucketRanges() string {
	starts := append(slices.Clip(c.dimension.cells), sample{number: allBuckets})
	var ranges []string
	for from := 0; from < len(c.cells); from++ {
		to := from
		for to < len(c.cells) && c.cells[to] {
			to++
		}
		if to > from {
			ranges = append(ranges, percent(starts[from].number)+" to "+percent(starts[to].number))
			from = to
		}
	}
	return "buckets " + strings.Join(ranges, " and ")
}
