package condition

import (
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/turnout-edge/turnout/internal/base/suggest"
)

// builtins are those of expr whose work is in proportion to their input.
var builtins = []string{
	"abs", "all", "any", "duration", "float", "hasPrefix", "hasSuffix", "indexOf", "int", "lastIndexOf", "len",
	"lower", "max", "min", "none", "one", "split", "string", "trim", "trimPrefix", "trimSuffix", "upper",
}

// functions are the project's own. All but the request's parts take constants.
var functions = []string{
	string(Query),
	string(Header),
	string(Cookie),
	string(HasQuery),
	"in_domain",
	"in_network",
	"date",
	"list",
}

// Reserved reports whether name means something in a condition already.
func Reserved(name string) bool {
	return slices.Contains(functions, name) || slices.Contains(keywords, name)
}

var keywords = []string{
	"and",
	"or",
	"not",
	"in",
	"true",
	"false",
	"nil",
	"let",
	"if",
	"else",
	"matches",
	"contains",
	"startsWith",
	"endsWith",
}

// checkAllowed refuses what could make one request slow, and names that do not exist.
func (u *compilation) checkAllowed(root *ast.Node) {
	// A walk does not show a node's parent, so a first walk notes where nodes stand.
	callees := map[ast.Node]bool{}
	afterIn := map[ast.Node]bool{}
	ast.Walk(root, nodeVisitor(func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.CallNode:
			callees[n.Callee] = true
		case *ast.BinaryNode:
			afterIn[n.Right] = n.Operator == "in"
		}
	}))
	ast.Walk(root, nodeVisitor(func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.IdentifierNode:
			u.checkName(node, n.Value, callees[n])
		case *ast.BuiltinNode:
			if !slices.Contains(builtins, n.Name) {
				u.fault(n, "%s is not allowed in a condition; these are: %s", n.Name, strings.Join(builtins, ", "))
			}
		case *ast.PredicateNode:
			if ast.Find(n.Node, is[*ast.PredicateNode]) != nil {
				u.fault(n, "one loop inside another is not allowed in a condition")
			}
		case *ast.VariableDeclaratorNode, *ast.SequenceNode:
			u.fault(n, "a condition is one expression, without let or ;")
		case *ast.BinaryNode:
			if n.Operator == ".." && (!afterIn[n] || !is[*ast.IntegerNode](n.Left) || !is[*ast.IntegerNode](n.Right)) {
				u.fault(n, "a range is allowed only between two numbers after in, as in hour in 9..17")
			}
			if n.Operator == "matches" && !is[*ast.StringNode](n.Right) {
				u.fault(n, "the pattern after matches must be written out in quotes")
			}
		}
	}))
}

func (u *compilation) checkName(node *ast.Node, name string, called bool) {
	switch {
	case called && !slices.Contains(functions, name):
		u.fault(*node, "unknown function %q%s", name, suggest.Hint(name, slices.Concat(functions, builtins)))
	case called:
	case u.variables[name] != nil:
		u.cond.Slots |= 1 << u.variables[name].Slot
	case u.scope.List(name) != nil:
		u.replaceList(node, name)
	case name == "bucket":
		u.fault(*node, "conditions cannot read bucket; use split to divide visitors")
	case slices.Contains([]Part{Query, Header, Cookie}, Part(name)):
		u.fault(*node, `%s is a function; write %[1]s("name")`, name)
	default:
		hint := "; text needs quotes, and `turnout vars` lists the variables"
		if best := suggest.Closest(name, slices.Concat(u.names, u.scope.ListNames())); best != "" {
			hint = suggest.Mean(best)
		}
		for _, list := range u.scope.ListNames() {
			if strings.Contains(list, "-") && slices.Contains(strings.Split(list, "-"), name) {
				hint = "; a list with - in its name is written list(" + strconv.Quote(list) + ")"
			}
		}
		u.fault(*node, "unknown name %q%s", name, hint)
	}
}

func is[T ast.Node](node ast.Node) bool {
	_, ok := node.(T)
	return ok
}
