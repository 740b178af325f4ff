package condition

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

const (
	// internedBytes bounds the conditions kept for reuse, which outlive their
	// links and so are outside any cache's budget.
	internedBytes = 4 << 20
	// internedVersions bounds how many meanings of one source are kept, since
	// lists and time zones can give it several.
	internedVersions = 8
)

// Condition is a compiled condition. Links that say the same thing share one.
type Condition struct {
	*Node
	// Slots has a bit for each variable that the condition can read.
	Slots uint64
	// Lists holds the named lists that it uses.
	Lists map[string]*List
	// ID differs between any two conditions of one Compiler.
	ID uint64
	// Size estimates the bytes that it keeps alive.
	Size int

	zone *time.Location // set if it has instants, which are read in this zone
}

// Scope is what a condition's meaning depends on besides its source.
type Scope struct {
	// List returns the list of that name, or nil.
	List      func(name string) *List
	ListNames func() []string
	Zone      *time.Location
}

// Error is a fault at a range of characters of a condition's source.
type Error struct {
	From, To int
	Message  string
}

// Compiler compiles conditions over a fixed set of variables.
// It is safe for concurrent use.
type Compiler struct {
	variables map[string]*Variable
	names     []string

	mu       sync.Mutex // expr's config caches types as it checks
	config   *conf.Config
	interned map[string][]*Condition
	bytes    int
	lastID   uint64
}

// NewCompiler returns a compiler for conditions that read these variables.
func NewCompiler(variables []*Variable) *Compiler {
	c := &Compiler{variables: map[string]*Variable{}, config: conf.CreateNew(), interned: map[string][]*Condition{}}
	fields := (&Env{}).functions()
	for _, v := range variables {
		c.variables[v.Name] = v
		c.names = append(c.names, v.Name)
		fields[v.Name] = v.Kind.native(Value{}, time.UTC)
	}
	expr.Env(fields)(c.config)
	c.config.MaxNodes = 0 // callers bound the length of the source
	return c
}

// Compile returns the condition for source, and whether it was newly made.
func (c *Compiler) Compile(source string, scope Scope) (cond *Condition, fresh bool, faults []Error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	versions := c.interned[source]
	if i := slices.IndexFunc(versions, scope.sameMeaning); i >= 0 {
		return versions[i], false, nil
	}
	source = strings.Clone(source) // or the condition could keep a whole file alive
	cond, faults = c.compile(source, scope)
	if faults != nil {
		return nil, false, faults
	}
	c.bytes += cond.Size
	if c.bytes > internedBytes {
		clear(c.interned)
		c.bytes = cond.Size
		versions = nil
	}
	c.interned[source] = append([]*Condition{cond}, versions[:min(len(versions), internedVersions-1)]...)
	return cond, true, nil
}

// sameMeaning reports whether a condition compiled earlier would mean the same in this scope.
func (s Scope) sameMeaning(cond *Condition) bool {
	for name, used := range cond.Lists {
		if list := s.List(name); list == nil || list.digest != used.digest {
			return false
		}
	}
	return cond.zone == nil || cond.zone == s.Zone
}

// compile parses the source, refuses what is not allowed, turns lists and instants into constants,
// checks the types, and builds the Nodes.
func (c *Compiler) compile(source string, scope Scope) (*Condition, []Error) {
	tree, err := parser.ParseWithConfig(source, c.config)
	if err != nil {
		return nil, fromExpr(err)
	}
	c.lastID++
	u := &compilation{
		Compiler: c, scope: scope, source: tree.Source,
		cond:  &Condition{ID: c.lastID, Size: 256 + len(source)},
		lists: map[ast.Node]string{}, sets: map[ast.Node]*Set{},
	}
	u.checkAllowed(&tree.Node)
	if u.faults != nil {
		return nil, u.faults
	}
	ast.Walk(&tree.Node, nodeVisitor(u.resolve))
	if u.faults != nil {
		return nil, u.faults
	}
	result, err := new(checker.Checker).Check(tree, c.config)
	if err != nil {
		return nil, fromExpr(err)
	}
	if result == nil || result.Kind() != reflect.Bool {
		return nil, []Error{
			{Message: "a condition must be true or false; compare it with something, as in " + `os == "ios"`},
		}
	}
	u.cond.Node = u.shape(tree.Node)
	return u.cond, u.faults
}

// compilation is the state of compiling one condition.
type compilation struct {
	*Compiler
	scope  Scope
	source file.Source
	cond   *Condition
	faults []Error
	lists  map[ast.Node]string // constants that stand for named lists
	sets   map[ast.Node]*Set   // membership tests, with their constant side
}

func (u *compilation) fault(at ast.Node, format string, args ...any) {
	u.faults = append(u.faults, Error{at.Location().From, at.Location().To, fmt.Sprintf(format, args...)})
}

// fromExpr turns one of expr's errors into an Error.
func fromExpr(err error) []Error {
	located, ok := errors.AsType[*file.Error](err)
	if !ok {
		return []Error{{Message: err.Error()}}
	}
	message := located.Message
	if strings.Contains(message, `Operator("=")`) {
		message = "= does not compare; write =="
	}
	return []Error{{located.From, located.To, message}}
}

type nodeVisitor func(*ast.Node)

func (v nodeVisitor) Visit(node *ast.Node) { v(node) }
