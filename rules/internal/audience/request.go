package audience

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/stdvars"
	"github.com/turnout-edge/turnout/rules/visitor/country"
)

// pinReadVariables pins the variables that conditions read and that detection might otherwise fill
// in. The request then gives the same answer with any database, and starts no plugin.
func (s *Space) pinReadVariables(v Visitor) Visitor {
	v = v.with()
	for _, operand := range s.reads {
		switch name := nameOf(operand); {
		case s.needsPin(name), stdvars.Implies(v.Given, name):
			s.pinZero(&v, name)
		case isTime(name):
			s.pinTime(&v)
		case (name == "country" || name == "continent") && v.IP != "" && v.Given["subdivision"] == "":
			s.pinZero(&v, "country")
		}
	}
	if host := v.Given["referrer"]; host != "" && slices.ContainsFunc(s.reads, isReferrerURL) {
		delete(v.Given, "referrer") // it must follow from the header
		if url := v.Headers["Referer"]; !strings.Contains(url, "://") {
			v.Headers["Referer"] = "https://" + host + "/" + strings.TrimPrefix(url, "/")
		}
	}
	if s.byName[timeDimension] != nil {
		s.pinTime(&v)
	}
	return v
}

func isReferrerURL(o condition.Operand) bool {
	return KeyOf(o) == "referrer_url" || KeyOf(o) == "header.referer"
}

func (v *Solver) needsPin(name string) bool {
	_, isVariable := v.variables[name]
	return isVariable && (!v.standard[name] || name == "city" || name == "subdivision")
}

func (v *Solver) pinTime(visitor *Visitor) {
	if visitor.Given["now"] == "" {
		visitor.give("now", v.tomorrow().Format(time.RFC3339))
	}
}

// tomorrow is noon UTC on the next day, a round time for witnesses.
func (v *Solver) tomorrow() time.Time { return v.present.Truncate(24 * time.Hour).Add(36 * time.Hour) }

func (v *Solver) pinZero(visitor *Visitor, name string) {
	if _, pinned := visitor.Given[name]; pinned {
		return
	}
	variable := v.variables[name]
	switch variable.Type {
	case rules.Bool:
		visitor.Given[name] = "false"
	case rules.Number:
		visitor.Given[name] = strconv.FormatInt(min(max(0, variable.Min), variable.Max), 10)
	default:
		visitor.Given[name] = ""
	}
}

// AskPinned is Ask for a visitor who does not come from Visitors. It first pins
// what the Space's conditions read from plugins, so that none is asked.
func (s *Space) AskPinned(visitor Visitor, link *rules.Link, path string) rules.Test {
	return s.Ask(s.pinReadVariables(visitor), link.Domain(), path, link)
}

// Ask makes the visitor's request for a route, as a test. It pins whatever else
// the links' destinations read that would differ from one run to the next.
func (v *Solver) Ask(visitor Visitor, host, path string, links ...*rules.Link) rules.Test {
	for _, link := range links {
		for _, name := range location.Inserted(strings.Join(append(link.Destinations(), AppURLs(link)...), " ")) {
			if isTime(name) {
				v.pinTime(&visitor)
			} else if v.needsPin(name) {
				v.pinZero(&visitor, name)
			}
		}
	}
	if len(visitor.Query) > 0 {
		path += "?" + visitor.Query.Encode()
	}
	return rules.Test{
		Given:   visitor.Given,
		Request: rules.TestRequest{Host: host, Path: path, IP: visitor.IP, Headers: visitor.Headers},
	}
}

var (
	errUnwritable         = errors.New("the request cannot be written on a command line")
	errContradictoryPlace = errors.New("the pinned places contradict each other")
)

// isOnePlace reports whether the pinned country, continent and subdivision agree. A guess changes
// only one of them, so they may not.
func isOnePlace(given map[string]string) bool {
	nation, pinned := given["country"]
	if within, _, _ := strings.Cut(strings.ToUpper(given["subdivision"]), "-"); within != "" {
		if pinned && !strings.EqualFold(nation, within) {
			return false
		}
		nation = within
	}
	return nation == "" || given["continent"] == "" ||
		strings.EqualFold(given["continent"], country.Continent(strings.ToUpper(nation)))
}

// Decide runs a test's request through the real evaluator. An error means that no such request can
// be made. A condition that fails is reported in the Decision.
func (v *Solver) Decide(links rules.Finder, test *rules.Test) (rules.Decision, error) {
	for _, pairs := range []map[string]string{test.Given, test.Request.Headers} {
		for name, value := range pairs {
			if value != strings.TrimSpace(value) || strings.ContainsFunc(name+value, unicode.IsControl) ||
				strings.ContainsAny(name, "=:") {
				return rules.Decision{}, errUnwritable
			}
		}
	}
	if v.standard["country"] && !isOnePlace(test.Given) {
		return rules.Decision{}, errContradictoryPlace
	}
	request, err := v.compiler.Request(test)
	if err != nil {
		return rules.Decision{}, err
	}
	d := v.evaluator.Decide(links, request)
	d.Location = strings.Clone(d.Location)
	d.Open = strings.Clone(d.Open)
	if _, ran := errors.AsType[condition.RunError](d.Err); d.Err != nil && !ran {
		return d, d.Err
	}
	return d, nil
}
