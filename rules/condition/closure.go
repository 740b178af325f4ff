package condition

import (
	"cmp"
	"strings"
)

// withClosure gives a node of a known shape its Holds function.
func withClosure(n *Node) *Node {
	switch n.Op {
	case And, Or:
		n.Holds = junction(n.Kids, n.Op == Or)
	case Not:
		kid := n.Kids[0].Holds
		n.Holds = func(e *Env) bool { return !kid(e) }
	case OneOf:
		n.Holds = membership(n.Operand, n.Set)
	case Below, AtMost:
		n.Holds = comparison(n.Operand, n.Value, n.Op == AtMost)
	case InDomain:
		n.Holds = func(e *Env) bool { return n.Set.HasSource(n.Operand.Read(e)) }
	case InNetwork:
		n.Holds = func(e *Env) bool { return n.Set.HasAddr(e.Visit.Addr()) }
	default:
		test := textTests[n.Op]
		n.Holds = func(e *Env) bool { return test(n.Operand.Read(e).Text, n.Value.Text) }
	}
	return n
}

var textTests = map[Op]func(text, part string) bool{
	HasPrefix: strings.HasPrefix, HasSuffix: strings.HasSuffix, HasText: strings.Contains,
}

// junction makes the closure for && or ||. It stops at the first kid whose result is decisive:
// false for &&, and true for ||.
func junction(kids []*Node, decisive bool) func(*Env) bool {
	tests := make([]func(*Env) bool, len(kids))
	for i, kid := range kids {
		tests[i] = kid.Holds
	}
	return func(e *Env) bool {
		for _, test := range tests {
			if test(e) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

func membership(operand Operand, set *Set) func(*Env) bool {
	if operand.Variable == nil {
		return func(e *Env) bool { return set.Has(operand.Read(e)) }
	}
	slot := operand.Variable.Slot
	if operand.Kind() != Text {
		return func(e *Env) bool { return set.Has(*e.Get(slot)) }
	}
	if len(set.Values) != 1 {
		return func(e *Env) bool { return set.Has(Value{Text: e.Get(slot).Text}) }
	}
	only := set.Values[0].Text
	return func(e *Env) bool { return e.Get(slot).Text == only }
}

func comparison(operand Operand, bound Value, orEqual bool) func(*Env) bool {
	if operand.Kind() == Text {
		// Compare gives -1, 0 or 1, so < 0 means "below" and < 1 means "at most".
		limit := int(Truth(orEqual).Num)
		return func(e *Env) bool { return cmp.Compare(operand.Read(e).Text, bound.Text) < limit }
	}
	slot := operand.Variable.Slot
	return func(e *Env) bool {
		n := e.Get(slot).Num
		return n < bound.Num || orEqual && n == bound.Num
	}
}
