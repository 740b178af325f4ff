package console

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
)

// namedValues is how many of a long list's values are spelled out.
const namedValues = 8

// verbs has how each comparison is said, and then its opposite.
var verbs = map[condition.Op][2]string{
	condition.OneOf:     {"is", "is not"},
	condition.Below:     {"is under", "is at least"},
	condition.AtMost:    {"is at most", "is over"},
	condition.InDomain:  {"is on", "is not on"},
	condition.InNetwork: {"is in", "is not in"},
	condition.HasPrefix: {"starts with", "does not start with"},
	condition.HasSuffix: {"ends with", "does not end with"},
	condition.HasText:   {"contains", "does not contain"},
}

// timeVerbs take the place of verbs where dates and times are compared.
var timeVerbs = map[condition.Op][2]string{
	condition.Below:  {"is before", "is not before"},
	condition.AtMost: {"is not after", "is after"},
}

// inWords says a condition, or its opposite, for a reader who is no programmer.
func inWords(n *condition.Node, negated bool) string {
	switch {
	case n.Op == condition.Not:
		return inWords(n.Kids[0], !negated)
	case n.Op == condition.And || n.Op == condition.Or:
		return joinedInWords(n, negated)
	case n.Op == condition.Opaque && negated:
		return "not (" + n.Source + ")"
	case n.Op == condition.Opaque:
		return n.Source
	case n.Operand.Kind() == condition.Bool:
		return truthInWords(n.Operand, !negated)
	}
	forms := verbs[n.Op]
	if ofTime, isOrdered := timeVerbs[n.Op]; isOrdered && n.Operand.Kind() != condition.Number {
		forms = ofTime
	}
	verb := forms[0]
	if negated {
		verb = forms[1]
	}
	return nounOf(n.Operand) + " " + verb + " " + valuesInWords(n)
}

func joinedInWords(n *condition.Node, negated bool) string {
	needsAll := (n.Op == condition.And) != negated
	parts := make([]string, len(n.Kids))
	for i, kid := range n.Kids {
		parts[i] = inWords(kid, negated)
		for kid.Op == condition.Not {
			kid = kid.Kids[0]
		}
		if len(kid.Kids) > 1 {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	if needsAll {
		return cmp.Or(strings.Join(parts, " and "), "always")
	}
	return cmp.Or(strings.Join(parts, ", or "), "never")
}

func valuesInWords(n *condition.Node) string {
	say := func(value condition.Value) string {
		literal := n.Operand.Kind().Literal(value)
		if text, err := strconv.Unquote(literal); err == nil {
			return cmp.Or(text, "unknown")
		}
		return literal
	}
	if n.Set == nil {
		return say(n.Value)
	}
	var items []string
	for _, value := range n.Set.Values[:min(namedValues, len(n.Set.Values))] {
		items = append(items, say(value))
	}
	for _, network := range n.Set.Networks[:min(namedValues, len(n.Set.Networks))] {
		items = append(items, network.String())
	}
	if more := len(n.Set.Values) + len(n.Set.Networks) - len(items); more > 0 {
		items = append(items, fmt.Sprintf("%d more", more))
	}
	if len(items) < 2 {
		return cmp.Or(strings.Join(items, ""), "one of an empty list")
	}
	return strings.Join(items[:len(items)-1], ", ") + " or " + items[len(items)-1]
}

func nounOf(o condition.Operand) string {
	switch {
	case o.Variable != nil && o.Kind() == condition.Instant:
		return "the time"
	case o.Variable != nil:
		return o.Variable.Name
	case o.Part == condition.Header:
		return "the header " + http.CanonicalHeaderKey(o.Key)
	case o.Part == condition.Cookie:
		return "the cookie " + o.Key
	}
	return "the parameter " + o.Key
}

func truthInWords(o condition.Operand, holds bool) string {
	yes, no := nounOf(o)+" applies", nounOf(o)+" does not apply"
	if o.Variable == nil {
		yes, no = nounOf(o)+" is there", nounOf(o)+" is missing"
	} else if o.Variable.Name == "bot" {
		yes, no = "the visitor is a bot", "the visitor is not a bot"
	}
	if holds {
		return yes
	}
	return no
}

// factsInWords appends what the request has for each thing that a condition looks at.
func factsInWords(facts []string, n *condition.Node, r *rules.Request, read func(name string) string) []string {
	operands := n.Reads
	if n.Op > condition.Not && n.Op != condition.Opaque {
		operands = []condition.Operand{n.Operand}
	}
	for _, operand := range operands {
		if fact := factInWords(operand, r, read); !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	for _, kid := range n.Kids {
		facts = factsInWords(facts, kid, r, read)
	}
	return facts
}

func factInWords(o condition.Operand, r *rules.Request, read func(name string) string) string {
	var value string
	switch {
	case o.Variable != nil && o.Kind() == condition.Bool:
		return truthInWords(o, read(o.Variable.Name) == "true")
	case o.Variable != nil:
		return nounOf(o) + " is " + cmp.Or(read(o.Variable.Name), "unknown")
	case o.Part == condition.HasQuery:
		_, found := r.Param(o.Key)
		return truthInWords(o, found)
	case o.Part == condition.Header:
		value = r.Header(o.Key)
	case o.Part == condition.Cookie:
		withCookies := http.Request{Header: http.Header{"Cookie": {r.Header("Cookie")}}}
		if cookie, err := withCookies.Cookie(o.Key); err == nil {
			value = cookie.Value
		}
	default:
		value, _ = r.Param(o.Key)
	}
	return nounOf(o) + " is " + cmp.Or(value, "missing")
}
