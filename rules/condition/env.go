// Package condition compiles the conditions of rules. expr parses and
// type-checks each one; the shapes that it knows become a tree of closures, and
// expr's VM runs the parts that remain.
package condition

import (
	"net/netip"
	"time"

	"github.com/expr-lang/expr/vm"
)

// MaxVariables is how many variables fit the bit sets that track them.
const MaxVariables = 64

// Kind is the type of a variable.
type Kind uint8

// The kinds.
const (
	Text Kind = iota
	Bool
	Number
	Instant
)

// Value holds text, or in Num a number, a boolean (1 is true) or an instant in
// Unix microseconds.
type Value struct {
	Text string
	Num  int64
}

// App returns the value of a referrer that is an Android app. It is the package name to every test
// but InDomain, which also finds it in the domain of the app's site.
func App(name string) Value { return Value{Text: name, Num: 1} }

// Variable is a name that conditions can read.
type Variable struct {
	Name string
	Kind Kind
	Slot int
	// Values lists every value of a text variable but "", if they can be listed.
	Values []string
	// Min and Max bound a number, unless they are equal.
	Min, Max int64
	// Spell gives the standard spelling of text, or says why it can never match.
	Spell func(text string) (string, error)
	// AnySpelling lets an expression use any text that Spell accepts.
	AnySpelling bool
}

// Part names a keyed part of a request, and the function that reads it.
type Part string

// The parts.
const (
	Query    Part = "query"
	Header   Part = "header"
	Cookie   Part = "cookie"
	HasQuery Part = "has_query"
)

// Visit supplies what conditions read about one request.
type Visit interface {
	// Resolve works out a variable and stores it with Env.Set, or calls Env.Fail.
	Resolve(slot int)
	Lookup(part Part, key string) (value string, found bool)
	Addr() netip.Addr
	Zone() *time.Location
}

// Env holds the variables worked out so far for one request.
// It serves one goroutine at a time.
type Env struct {
	Visit Visit
	// Known has a bit for each slot that holds its value.
	Known uint64
	// Err is the first failure. Once it is set, results mean nothing.
	Err error

	values [MaxVariables]Value
	vm     vm.VM
	fields map[string]any
}

// Get returns a variable's value, working it out on first use.
func (e *Env) Get(slot int) *Value {
	slot %= MaxVariables
	if e.Known&(1<<slot) == 0 {
		e.Visit.Resolve(slot)
	}
	return &e.values[slot]
}

// Set stores a value unless the slot is already known, so pinned values stay.
func (e *Env) Set(slot int, v Value) {
	if e.Known&(1<<slot) == 0 {
		e.Known |= 1 << slot
		e.values[slot] = v
	}
}

// Fail records that the condition cannot be evaluated.
func (e *Env) Fail(err error) {
	if e.Err == nil {
		e.Err = err
	}
}

// Truth returns b as a Value.
func Truth(b bool) Value {
	if b {
		return Value{Num: 1}
	}
	return Value{}
}
