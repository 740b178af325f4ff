package condition

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/internal/base/timetext"
)

// mirrored gives the operator that means the same with its sides swapped.
var mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// resolve turns lists and instants into constants, and refuses a comparison
// with a value that the variable never has. It sees children before parents.
func (u *compilation) resolve(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.CallNode:
		u.resolveCall(node, n)
	case *ast.BinaryNode:
		// Put the operand on the left, so that later steps see 9 < hour as hour > 9.
		_, onRight := u.operand(n.Right)
		if _, onLeft := u.operand(n.Left); onRight && !onLeft && mirrored[n.Operator] != "" {
			n.Left, n.Right = n.Right, n.Left
			n.Operator = mirrored[n.Operator]
		}
		switch {
		case n.Operator == "in":
			u.resolveIn(node, n)
		case mirrored[n.Operator] != "":
			u.resolveComparison(node, n)
		}
	}
}

func (u *compilation) resolveCall(node *ast.Node, call *ast.CallNode) {
	name, args := calleeName(call), call.Arguments
	switch name {
	case "date", "list":
		switch {
		case len(args) != 1 || !is[*ast.StringNode](args[0]):
			u.fault(call, "%s takes one value, written out in quotes", name)
		case name == "date":
			u.replaceInstant(node, args[0].(*ast.StringNode))
		default:
			u.replaceList(node, args[0].(*ast.StringNode).Value)
		}
	case "in_domain", "in_network":
		if len(args) != 2 {
			u.fault(call, "%s takes a variable and a list", name)
			return
		}
		op := InDomain
		if name == "in_network" {
			op = InNetwork
		}
		u.replaceWithSetCall(node, op, args[0], args[1])
	}
}

// resolveIn turns `x in 1..5` into two comparisons, and the right side of any other `in` into a
// Set if it is constant.
func (u *compilation) resolveIn(node *ast.Node, n *ast.BinaryNode) {
	operand, isOperand := u.operand(n.Left)
	if span, ok := n.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
		if !isOperand || operand.Kind() != Number {
			u.fault(n, "only a number variable can be in a range")
			return
		}
		u.literals(OneOf, operand.Variable, &ast.ArrayNode{Nodes: []ast.Node{span.Left, span.Right}})
		if span.Left.(*ast.IntegerNode).Value > span.Right.(*ast.IntegerNode).Value {
			u.fault(span, "this range is empty; write its lower end first, and use || to cross midnight")
		}
		ast.Patch(node, &ast.BinaryNode{
			Operator: "&&",
			Left:     &ast.BinaryNode{Operator: ">=", Left: n.Left, Right: span.Left},
			Right:    &ast.BinaryNode{Operator: "<=", Left: n.Left, Right: span.Right},
		})
		return
	}
	switch {
	case !isOperand || operand.Kind() == Instant || operand.Kind() == Bool: // left to the VM
	case isAddress(operand):
		u.replaceWithSetCall(node, InNetwork, n.Left, n.Right)
	default:
		if set := u.constantSet(OneOf, operand, n.Right); set != nil {
			u.sets[n] = set
			ast.Patch(&n.Right, &ast.ConstantNode{Value: set.native(operand.Kind())})
		}
	}
}

func (u *compilation) resolveComparison(node *ast.Node, n *ast.BinaryNode) {
	operand, _ := u.operand(n.Left)
	v := operand.Variable
	ordering := n.Operator != "==" && n.Operator != "!="
	text, isText := n.Right.(*ast.StringNode)
	switch {
	case v == nil:
	case v.Kind == Instant && isText:
		u.replaceInstant(&n.Right, text)
	case isAddress(operand) && isText && text.Value != "" && !ordering:
		u.replaceWithSetCall(node, InNetwork, n.Left, text)
		if n.Operator == "!=" {
			ast.Patch(node, &ast.UnaryNode{Operator: "!", Node: *node})
		}
	case ordering && v.Values != nil:
		u.fault(n, "%s has no order; list the values that you mean, after in", v.Name)
	case ordering && v.Kind == Number:
		if bound, ok := integer(n.Right); ok && v.Min != v.Max && !v.canBe(n.Operator, bound) {
			u.fault(n.Right, "%v", v.outOfRange(fmt.Sprint(n.Operator, " ", bound)))
		}
	case ordering && v.Name == "clock" && isText && text.Value == "24:00": // no clock shows it, but it is a fair bound
	default:
		// Check the value, and give it its standard spelling.
		if set := u.literals(OneOf, v, n.Right); set != nil && isText {
			text.Value = set.Values[0].Text
		}
	}
}

// canBe reports whether some value of a number variable satisfies the comparison.
func (v *Variable) canBe(operator string, bound int64) bool {
	switch operator {
	case "<":
		return v.Min < bound
	case "<=":
		return v.Min <= bound
	case ">":
		return v.Max > bound
	case ">=":
		return v.Max >= bound
	}
	return false
}

func (u *compilation) replaceInstant(node *ast.Node, text *ast.StringNode) {
	written, err := timetext.Parse(text.Value)
	if err != nil {
		u.fault(text, "%v", err)
	}
	u.cond.zone = u.scope.Zone
	ast.Patch(node, &ast.ConstantNode{Value: written.Start(u.scope.Zone).Truncate(time.Microsecond)})
}

func (u *compilation) replaceList(node *ast.Node, name string) {
	list := u.scope.List(name)
	if list == nil {
		u.fault(*node, "unknown list %q%s", name, suggest.Hint(name, u.scope.ListNames()))
		return
	}
	if u.cond.Lists == nil {
		u.cond.Lists = map[string]*List{}
	}
	u.cond.Lists[name] = list
	ast.Patch(node, &ast.ConstantNode{Value: list.Items})
	u.lists[*node] = name
}

// replaceWithSetCall replaces node with a call whose second argument is a ready Set.
func (u *compilation) replaceWithSetCall(node *ast.Node, op Op, subject, items ast.Node) {
	operand, _ := u.operand(subject)
	before := len(u.faults)
	set := u.constantSet(op, operand, items)
	if set == nil {
		if len(u.faults) == before {
			u.fault(items, "this must be a named list, or values written out in quotes")
		}
		return
	}
	name := map[Op]string{InDomain: "in_domain", InNetwork: "in_network"}[op]
	ast.Patch(node, &ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: name},
		Arguments: []ast.Node{subject, &ast.ConstantNode{Value: set}},
	})
	u.sets[*node] = set
}

// constantSet returns the set that node stands for, or nil if it is not constant.
func (u *compilation) constantSet(op Op, operand Operand, node ast.Node) (set *Set) {
	if name, named := u.lists[node]; named {
		var err error
		if set, err = u.cond.Lists[name].set(op, operand.Variable); err != nil {
			u.fault(node, "in the list %s, %v", name, err)
		}
	} else if op != OneOf || is[*ast.ArrayNode](node) {
		set = u.literals(op, operand.Variable, node)
	}
	if set != nil {
		u.cond.Size += set.size()
	}
	return set
}

// literals checks a literal or an array of them, and returns them as a set.
// It returns nil if one is not a literal of the variable's type.
func (u *compilation) literals(op Op, v *Variable, node ast.Node) *Set {
	items := []ast.Node{node}
	array, many := node.(*ast.ArrayNode)
	if many {
		items = array.Nodes
	}
	set := &Set{}
	complete := true
	numeric := v != nil && v.Kind == Number
	for _, item := range items {
		number, isNumber := integer(item)
		text, isText := item.(*ast.StringNode)
		var err error
		switch {
		case isNumber && numeric:
			err = set.add(op, v, strconv.FormatInt(number, 10))
		case isText && (v == nil || v.Kind == Text):
			err = set.add(op, v, text.Value)
			if err == nil && op != InNetwork && v != nil && !v.AnySpelling &&
				set.Values[len(set.Values)-1].Text != text.Value {
				err = fmt.Errorf("%s is never %q%s", v.Name, text.Value, suggest.Mean(set.Values[len(set.Values)-1].Text))
			}
		case many && (isNumber || isText):
			err = fmt.Errorf("%s is of another type than the variable, so it never matches", item)
		default:
			complete = false
		}
		if err != nil {
			u.fault(item, "%v", err)
		}
	}
	if !complete {
		return nil
	}
	return set.indexed()
}

// operand recognises a variable, or a request's part read by a constant key.
func (u *compilation) operand(node ast.Node) (Operand, bool) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		v := u.variables[n.Value]
		return Operand{Variable: v}, v != nil
	case *ast.CallNode:
		part := Part(calleeName(n))
		if !slices.Contains([]Part{Query, Header, Cookie, HasQuery}, part) || len(n.Arguments) != 1 {
			break
		}
		if key, ok := n.Arguments[0].(*ast.StringNode); ok {
			if part == Header {
				return Operand{Part: part, Key: strings.ToLower(key.Value)}, true
			}
			return Operand{Part: part, Key: key.Value}, true
		}
	}
	return Operand{}, false
}

func isAddress(o Operand) bool { return o.Variable != nil && o.Variable.Name == "ip" }

func calleeName(call *ast.CallNode) string {
	if name, ok := call.Callee.(*ast.IdentifierNode); ok {
		return name.Value
	}
	return ""
}

func integer(node ast.Node) (int64, bool) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return int64(n.Value), true
	case *ast.UnaryNode:
		value, ok := integer(n.Node)
		return -value, ok && n.Operator == "-"
	}
	return 0, false
}
