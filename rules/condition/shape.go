package condition

import (
	"time"

	"github.com/expr-lang/expr/ast"
)

// nodeBytes estimates a Node and its closure.
const nodeBytes = 256

// shape turns a checked expression into a Node.
func (u *compilation) shape(node ast.Node) *Node {
	u.cond.Size += nodeBytes
	if operand, ok := u.operand(node); ok && operand.Kind() == Bool {
		return oneOf(operand, Truth(true))
	}
	var known *Node
	switch n := node.(type) {
	case *ast.BoolNode:
		// With no kids, Or is false and And is true.
		op := Or
		if n.Value {
			op = And
		}
		known = withClosure(&Node{Op: op})
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			known = not(u.shape(n.Node))
		}
	case *ast.BinaryNode:
		known = u.shapeBinary(n)
	case *ast.CallNode:
		known = u.shapeCall(n)
	}
	if known == nil {
		return u.opaque(node)
	}
	return known
}

var junctions = map[string]Op{"&&": And, "and": And, "||": Or, "or": Or}

// shapeBinary returns nil if only the VM can run the expression. So does shapeCall.
func (u *compilation) shapeBinary(n *ast.BinaryNode) *Node {
	if op, ok := junctions[n.Operator]; ok {
		joined := &Node{Op: op}
		for _, kid := range []*Node{u.shape(n.Left), u.shape(n.Right)} {
			if kid.Op == op { // a && b && c becomes one node with three kids
				joined.Kids = append(joined.Kids, kid.Kids...)
			} else {
				joined.Kids = append(joined.Kids, kid)
			}
		}
		return withClosure(joined)
	}
	operand, isOperand := u.operand(n.Left)
	if set := u.sets[n]; set != nil {
		return withClosure(&Node{Op: OneOf, Operand: operand, Set: set})
	}
	value, fits := constant(n.Right, operand.Kind())
	if !isOperand || !fits {
		return nil
	}
	test := func(op Op) *Node { return withClosure(&Node{Op: op, Operand: operand, Value: value}) }
	switch n.Operator {
	case "==":
		return oneOf(operand, value)
	case "!=":
		return not(oneOf(operand, value))
	case "<":
		return test(Below)
	case "<=":
		return test(AtMost)
	case ">":
		return not(test(AtMost))
	case ">=":
		return not(test(Below))
	case "startsWith":
		return test(HasPrefix)
	case "endsWith":
		return test(HasSuffix)
	case "contains":
		return test(HasText)
	}
	return nil
}

func (u *compilation) shapeCall(n *ast.CallNode) *Node {
	set := u.sets[n]
	if set == nil {
		return nil
	}
	switch operand, isOperand := u.operand(n.Arguments[0]); {
	case isOperand && calleeName(n) == "in_domain":
		return withClosure(&Node{Op: InDomain, Operand: operand, Set: set})
	case isAddress(operand):
		return withClosure(&Node{Op: InNetwork, Operand: operand, Set: set})
	}
	return nil
}

func oneOf(operand Operand, value Value) *Node {
	if operand.Kind() == Bool && value.Num == 0 {
		return not(oneOf(operand, Truth(true)))
	}
	return withClosure(&Node{Op: OneOf, Operand: operand, Set: &Set{Values: []Value{value}}})
}

func not(n *Node) *Node {
	if n.Op == Not {
		return n.Kids[0]
	}
	return withClosure(&Node{Op: Not, Kids: []*Node{n}})
}

// constant returns the value of a literal of that kind.
func constant(node ast.Node, kind Kind) (Value, bool) {
	switch n := node.(type) {
	case *ast.StringNode:
		return Value{Text: n.Value}, kind == Text
	case *ast.BoolNode:
		return Truth(n.Value), kind == Bool
	case *ast.ConstantNode:
		t, ok := n.Value.(time.Time)
		return Value{Num: t.UnixMicro()}, ok && kind == Instant
	}
	number, ok := integer(node)
	return Value{Num: number}, ok && kind == Number
}
