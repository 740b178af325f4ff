package condition

import (
	"fmt"
	"strings"
)

// Op is the shape of a Node.
type Op uint8

// The shapes. Those from OneOf to HasText test one Operand against constants.
const (
	And       Op = iota // all Kids hold; with none, always true
	Or                  // one of Kids holds; with none, never true
	Not                 // Kids[0] does not hold
	OneOf               // the operand is in Set; a boolean is OneOf {true}
	Below               // operand < Value
	AtMost              // operand <= Value
	InDomain            // the operand is a domain in Set, or under one
	InNetwork           // the visitor's address is in a network of Set
	HasPrefix           // the operand starts with Value
	HasSuffix           // the operand ends with Value
	HasText             // the operand contains Value
	Opaque              // anything else: expr's VM runs Source
)

// Operand is a variable or, if Variable is nil, a keyed part of the request.
type Operand struct {
	Variable *Variable
	Part     Part
	Key      string // a header's name is in lower case
}

// Kind is the operand's type.
func (o Operand) Kind() Kind {
	switch {
	case o.Variable != nil:
		return o.Variable.Kind
	case o.Part == HasQuery:
		return Bool
	}
	return Text
}

func (o Operand) String() string {
	if o.Variable != nil {
		return o.Variable.Name
	}
	return fmt.Sprintf("%s(%q)", o.Part, o.Key)
}

// Read returns the operand's value for the request.
func (o Operand) Read(e *Env) Value {
	if o.Variable != nil {
		return *e.Get(o.Variable.Slot)
	}
	text, found := e.Visit.Lookup(o.Part, o.Key)
	if o.Part == HasQuery {
		return Truth(found)
	}
	return Value{Text: text}
}

// Node is a checked condition or a part of one. It never changes.
type Node struct {
	Op      Op
	Kids    []*Node
	Operand Operand
	Set     *Set
	Value   Value
	// Source is an Opaque node's expression, with its lists and instants filled in.
	Source string
	// Reads lists the operands that an Opaque node names.
	Reads []Operand
	// Holds evaluates the node. Check Env.Err before trusting the result.
	Holds func(*Env) bool
}

// String writes the node as an expression, with long lists cut short.
func (n *Node) String() string { return n.describe(false) }

func (n *Node) describe(negated bool) string {
	either := func(plain, opposite string) string {
		if negated {
			return opposite
		}
		return plain
	}
	kind, operand := n.Operand.Kind(), n.Operand.String()
	switch n.Op {
	case And, Or:
		return n.describeKids(negated)
	case Not:
		return n.Kids[0].describe(!negated)
	case OneOf:
		if kind == Bool {
			return either("", "!") + operand
		}
		if len(n.Set.Values) == 1 {
			return operand + either(" == ", " != ") + kind.Literal(n.Set.Values[0])
		}
		return operand + either(" in ", " not in ") + n.Set.describe(kind)
	case Below:
		return operand + either(" < ", " >= ") + kind.Literal(n.Value)
	case AtMost:
		return operand + either(" <= ", " > ") + kind.Literal(n.Value)
	case InDomain:
		return either("", "!") + "in_domain(" + operand + ", " + n.Set.describe(kind) + ")"
	case InNetwork:
		return operand + either(" in ", " not in ") + n.Set.describe(kind)
	case HasPrefix, HasSuffix, HasText:
		return operand + either(" ", " not ") + textOperators[n.Op] + " " + kind.Literal(n.Value)
	default:
		return either(n.Source, "!("+n.Source+")")
	}
}

var textOperators = map[Op]string{HasPrefix: "startsWith", HasSuffix: "endsWith", HasText: "contains"}

func (n *Node) describeKids(negated bool) string {
	// A negation is pushed down to the kids: !(a && b) is written !a || !b.
	all := (n.Op == And) != negated
	if len(n.Kids) == 0 {
		return Bool.Literal(Truth(all))
	}
	parts := make([]string, len(n.Kids))
	for i, kid := range n.Kids {
		parts[i] = kid.describe(negated)
		for kid.Op == Not {
			kid = kid.Kids[0]
		}
		if len(kid.Kids) > 1 || kid.Op == Opaque {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	if all {
		return strings.Join(parts, " && ")
	}
	return strings.Join(parts, " || ")
}

func (s *Set) describe(kind Kind) string {
	const shown = 8
	var items []string
	for _, v := range s.Values[:min(shown, len(s.Values))] {
		items = append(items, kind.Literal(v))
	}
	for _, network := range s.Networks[:min(shown, len(s.Networks))] {
		items = append(items, `"`+network.String()+`"`)
	}
	if more := len(s.Values) + len(s.Networks) - len(items); more > 0 {
		items = append(items, fmt.Sprintf("and %d more", more))
	}
	return "[" + strings.Join(items, ", ") + "]"
}
