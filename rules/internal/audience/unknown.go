package audience

import (
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/turnout-edge/turnout/rules/condition"
)

// unknown is the domain of a test that this package cannot reason about, such as a regular
// expression. Its result is taken to be independent of every other test.
type unknown struct{ readsSample }

// The samples of an unknown test, in the order of its cells.
const (
	misses = "misses"
	holds  = "holds"
	fails  = "fails"
)

func (unknown) samples(_ *Space, d *dimension) []sample {
	if n := d.atoms[0].Node; n.Op == condition.Opaque && inspect(n.Source).canFail {
		return []sample{{text: misses}, {text: holds}, {text: fails}}
	}
	return []sample{{text: misses}, {text: holds}}
}

func (unknown) write(sample, *dimension, *Visitor) {}

// failing returns the visitors for whom the atom may end in an error. Only an unknown test has a
// cell for that.
func (s *Space) failing(a *atom) Set {
	if _, isUnknown := a.dimension.values.(unknown); !isUnknown || len(a.passes) < 3 {
		return Nobody
	}
	return s.where(a.dimension.index, []bool{false, false, true})
}

// expressionInfo is what the syntax of an expression for expr's VM shows, without running it.
type expressionInfo struct {
	canFail bool
	// literals are values worth trying: its texts, its numbers and their neighbours, and a match for each pattern.
	literals []string
}

// infallibleBuiltins are the functions of expr that give a result for every input.
var infallibleBuiltins = []string{
	"lower",
	"upper",
	"len",
	"trim",
	"trimPrefix",
	"trimSuffix",
	"hasPrefix",
	"hasSuffix",
	"indexOf",
	"lastIndexOf",
	"split",
}

func inspect(source string) *expressionInfo {
	tree, err := parser.Parse(source)
	f := &expressionInfo{canFail: err != nil}
	if err == nil {
		ast.Walk(&tree.Node, f)
	}
	return f
}

// Visit implements ast.Visitor.
func (f *expressionInfo) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.StringNode:
		f.literals = append(f.literals, n.Value)
	case *ast.IntegerNode:
		f.literals = append(f.literals, strconv.Itoa(n.Value), strconv.Itoa(n.Value+1), strconv.Itoa(n.Value-1),
			strings.Repeat("x", min(max(n.Value, 0), 256)+1))
	case *ast.BuiltinNode:
		f.canFail = f.canFail || !slices.Contains(infallibleBuiltins, n.Name)
	case *ast.BinaryNode:
		divisor, isNumber := n.Right.(*ast.IntegerNode)
		f.canFail = f.canFail || n.Operator == "??" || n.Operator == "%" && (!isNumber || divisor.Value == 0)
		if text, ok := n.Right.(*ast.StringNode); ok && n.Operator == "matches" {
			if pattern, err := syntax.Parse(text.Value, syntax.Perl); err == nil {
				f.literals = slices.Insert(f.literals, 0, exampleMatch(pattern.Simplify()))
			}
		}
	case *ast.IdentifierNode, *ast.BoolNode, *ast.UnaryNode, *ast.ArrayNode, *ast.CallNode:
	default:
		f.canFail = true
	}
}

// exampleMatch returns short text that the pattern probably matches.
func exampleMatch(pattern *syntax.Regexp) string {
	switch pattern.Op {
	case syntax.OpLiteral:
		return string(pattern.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpCharClass:
		for span := range slices.Chunk(pattern.Rune, 2) {
			if span[1] >= '0' {
				return string(max(span[0], '0'))
			}
		}
		return string(pattern.Rune[:min(1, len(pattern.Rune))])
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return exampleMatch(pattern.Sub[0])
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range pattern.Sub {
			text.WriteString(exampleMatch(part))
		}
		return text.String()
	}
	return ""
}

// guesses returns values that may change the result of an unknown test.
func (s *Space) guesses(n *condition.Node) (hints []Hint) {
	literals := inspect(n.Source).literals
	if n.Op != condition.Opaque {
		for _, c := range constants(n) {
			literals = append(literals, c.Text, c.Text+"1")
		}
	}
	for _, operand := range operands(n) {
		hints = append(hints, s.Hints(KeyOf(operand), literals...)...)
	}
	return hints
}

// Hints returns values worth trying for a variable or a part such as
// "query.id", the given ones first.
func (v *Solver) Hints(key string, values ...string) (hints []Hint) {
	variable := v.variables[key]
	switch {
	case isTime(key):
		for _, value := range values {
			// Complete what may be a part of a date, such as "-12-25" or "2030-06".
			values = append(values, strconv.Itoa(v.present.Year()+1)+value, value+"-01")
		}
		key = "now"
		for i := range 36 { // every hour, weekday and month
			values = append(values,
				v.present.Truncate(time.Hour).Add(time.Duration(1+i*(24*11+1))*time.Hour).Format(time.RFC3339))
		}
	case key == "ip":
		values = append(values, "192.0.2.1", "2001:db8::1")
	case slices.Contains(languages, key):
		values = append(values, "en", "pt-BR")
	default:
		values = slices.Concat(values, variable.Values, []string{"1", "true", "US-CA"})
	}
	for _, value := range values {
		hints = append(hints, Hint{key, value})
	}
	return hints
}
