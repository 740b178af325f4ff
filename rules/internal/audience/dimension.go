package audience

import (
	"net/netip"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
)

// The dimensions that several variables share.
const (
	timeDimension     = "the time"
	placeDimension    = "the place"
	languageDimension = "the language"
)

// dimension is one aspect of a request, with the tests that read it.
type dimension struct {
	index   int
	name    string
	values  domain
	atoms   []*atom
	inURL   bool // its tests read only the query
	samples []sample
	// cellOf gives the cell of each sample.
	cellOf []int
	// cells holds the plainest sample of each cell.
	cells []sample
}

// sample is one value of a dimension. Its domain says what the fields mean.
type sample struct {
	text, detail string
	number       int64
}

// domain knows the values of a dimension.
type domain interface {
	// samples returns values, the plainest first, such that any real value
	// passes exactly the same atoms as one of them.
	samples(s *Space, d *dimension) []sample
	// read returns the value that an atom's operand has.
	read(x sample, a *atom) condition.Value
	// write makes a visitor have the value.
	write(x sample, d *dimension, v *Visitor)
}

// classify returns the name and the domain of the dimension that a test reads. The domain is nil
// if this package cannot reason about the test.
func (s *Space) classify(n *condition.Node) (string, domain) {
	operand, name := n.Operand, nameOf(n.Operand)
	equality := n.Op == condition.OneOf
	ordering := n.Op == condition.Below || n.Op == condition.AtMost
	ifDecidable := func(decidable bool, name string, values domain) (string, domain) {
		if !decidable {
			return "", nil
		}
		return name, values
	}
	switch {
	case n.Op == condition.Opaque:
		return "", nil
	case isTime(name):
		return ifDecidable(equality || ordering || name == "weekday", timeDimension, timeline{})
	case slices.Contains(languages, name):
		return ifDecidable(equality, languageDimension, languageValues{})
	case name == "ip":
		unset := equality && !slices.ContainsFunc(n.Set.Values, func(v condition.Value) bool { return v.Text != "" })
		return ifDecidable(unset || n.Op == condition.InNetwork, name, addressValues{})
	case s.standard[name] && (name == "country" || name == "continent" || name == "subdivision"):
		return ifDecidable(equality || name != "subdivision", placeDimension, placeValues{})
	case operand.Variable != nil && operand.Kind() != condition.Text:
		return name, numberValues{operand.Variable}
	case operand.Variable != nil && operand.Variable.Values != nil:
		return name, listedValues{operand.Variable}
	case name == "referrer":
		decidable := !ordering && withinFragmentLimit(s.byName[name], n)
		return ifDecidable(decidable, name, referrerValues{textValues{operand}})
	case name == "referrer_url":
		operand = condition.Operand{Part: condition.Header, Key: "referer"}
	case operand.Part == condition.HasQuery:
		operand.Part = condition.Query
	}
	name = operand.String()
	return ifDecidable(!ordering && withinFragmentLimit(s.byName[name], n), name, textValues{operand})
}

// cut divides a dimension into cells, by running the real tests on its samples.
func (s *Space) cut(d *dimension) {
	if s.GaveUp() {
		return
	}
	d.samples = d.values.samples(s, d)
	if !s.spend(len(d.samples) * (len(d.atoms) + 4)) {
		return
	}
	_, isUnknown := d.values.(unknown)
	d.cellOf = make([]int, len(d.samples))
	// results has a letter for each atom's result. Samples with the same letters share a cell.
	results := make([]byte, len(d.atoms))
	cells := map[string]int{}
	for i, x := range d.samples {
		for j, a := range d.atoms {
			switch {
			case isUnknown:
				results[j] = x.text[0]
			case s.probe.passes(a, d.values.read(x, a)):
				results[j] = holds[0]
			default:
				results[j] = misses[0]
			}
		}
		cell, known := cells[string(results)]
		if !known {
			cell = len(d.cells)
			cells[string(results)] = cell
			d.cells = append(d.cells, x)
			for j, a := range d.atoms {
				a.passes = append(a.passes, results[j] == holds[0])
			}
		}
		d.cellOf[i] = cell
	}
}

// probe is a stand-in request for running one atom on one sample: whatever the atom reads, it gets value.
type probe struct {
	env   condition.Env
	value condition.Value
}

func (p *probe) passes(a *atom, value condition.Value) bool {
	p.env.Visit = p
	p.env.Known = 0
	p.value = value
	return a.Holds(&p.env)
}

func (p *probe) Resolve(slot int)     { p.env.Set(slot, p.value) }
func (p *probe) Zone() *time.Location { return time.UTC }

func (p *probe) Lookup(condition.Part, string) (string, bool) { return p.value.Text, p.value.Num != 0 }

func (p *probe) Addr() netip.Addr {
	addr, _ := netip.ParseAddr(p.value.Text) // "" is no address
	return addr
}
