package condition

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// programBytes estimates a small expr Program.
const programBytes = 2048

// opaque hands an expression of no known shape to expr's VM.
func (u *compilation) opaque(node ast.Node) *Node {
	program, err := compiler.Compile(&parser.Tree{Node: node, Source: u.source}, u.config)
	if err != nil {
		u.fault(node, "%s", fromExpr(err)[0].Message)
	}
	n := &Node{Op: Opaque, Source: node.String()}
	ast.Walk(&node, nodeVisitor(func(part *ast.Node) {
		if operand, ok := u.operand(*part); ok && !slices.Contains(n.Reads, operand) {
			n.Reads = append(n.Reads, operand)
		}
	}))
	n.Holds = func(e *Env) bool { return e.run(program, n) }
	u.cond.Size += programBytes + 16*len(n.Source)
	return n
}

// RunError is a condition that failed while it ran.
type RunError struct {
	source string
	cause  error
}

func (e RunError) Error() string { return e.Redacted() + ": " + fromExpr(e.cause)[0].Message }

// Redacted leaves out expr's message, which can quote the visitor's headers.
func (e RunError) Redacted() string { return fmt.Sprintf("%.200s failed", e.source) }

func (e *Env) run(program *vm.Program, n *Node) bool {
	if e.fields == nil {
		e.fields = e.functions()
	}
	for _, operand := range n.Reads {
		if v := operand.Variable; v != nil {
			e.fields[v.Name] = v.Kind.native(*e.Get(v.Slot), e.Visit.Zone())
		}
	}
	if e.Err != nil {
		return false
	}
	result, err := e.vm.Run(program, e.fields)
	held, isBool := result.(bool)
	if err == nil && !isBool {
		err = fmt.Errorf("it gave %v, which is neither true nor false", result)
	}
	if err != nil {
		e.Fail(RunError{n.Source, err})
	}
	return held
}

// functions returns what a program can call, bound to this Env.
func (e *Env) functions() map[string]any {
	read := func(part Part) func(string) string {
		return func(key string) string { return Operand{Part: part, Key: key}.Read(e).Text }
	}
	return map[string]any{
		string(Query):    read(Query),
		string(Header):   read(Header),
		string(Cookie):   read(Cookie),
		string(HasQuery): func(key string) bool { return Operand{Part: HasQuery, Key: key}.Read(e).Num != 0 },
		"in_domain":      func(host string, set *Set) bool { return set.HasDomain(host) },
		"in_network": func(text string, set *Set) bool {
			addr, err := netip.ParseAddr(text)
			return err == nil && set.HasAddr(addr.Unmap())
		},
	}
}

// native returns the set's values as expr's VM takes them.
func (s *Set) native(kind Kind) any {
	s.nativeOnce.Do(func() {
		if kind == Number {
			s.natives = collect(s.Values, func(v Value) int { return int(v.Num) })
		} else {
			s.natives = collect(s.Values, func(v Value) string { return v.Text })
		}
	})
	return s.natives
}

func collect[T any](values []Value, convert func(Value) T) []T {
	converted := make([]T, len(values))
	for i, v := range values {
		converted[i] = convert(v)
	}
	return converted
}
