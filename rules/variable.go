package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/rules/condition"
)

// Type is the type of a variable.
type Type string

// The types. Only the built-in variable now is an Instant.
const (
	Text    Type = "text"
	Bool    Type = "bool"
	Number  Type = "number"
	Instant Type = "instant"
)

var kinds = map[Type]condition.Kind{
	Text:    condition.Text,
	Bool:    condition.Bool,
	Number:  condition.Number,
	Instant: condition.Instant,
}

// Variable declares a name that rules can read.
type Variable struct {
	Name string
	Type Type
	Doc  string
	// Values lists every value that a text variable can have besides "", if
	// they can be listed. A rule that names another is an error.
	Values []string
	// Noun names one value in that error, as in "a country code".
	Noun string
	// Suggest returns the value meant by a wrong one, or "". It may be nil.
	Suggest func(wrong string) string
	// Spell, for text whose values cannot be listed, gives the standard
	// spelling of a value or says why it is none. It may be nil.
	Spell func(text string) (string, error)
	// Min and Max bound a number, unless they are equal.
	Min, Max int64
}

// Provider works out variables from a request.
type Provider interface {
	// Variables declares them. It must not open anything.
	Variables() []Variable
	// Provide sets them. It is called at most once a request, and only if one
	// of them is read; calls run concurrently. A variable left unset is "",
	// false or 0. An error fails the request.
	Provide(r *Request, v *Values) error
}

// PartialProvider is a Provider that cannot always supply all that it declares.
type PartialProvider interface {
	Provider
	// Lacks returns why the variable cannot be supplied, or nil if it can.
	Lacks(name string) error
}

// Values takes a Provider's results. Setting a variable that a test has pinned
// does nothing; setting one that the Provider did not declare panics.
type Values struct {
	env       *condition.Env
	variables []*condition.Variable
}

// SetText sets a text variable.
func (v *Values) SetText(name, value string) {
	v.env.Set(v.slot(name, condition.Text), condition.Value{Text: value})
}

// SetBool sets a boolean variable.
func (v *Values) SetBool(name string, value bool) {
	v.env.Set(v.slot(name, condition.Bool), condition.Truth(value))
}

// SetNumber sets a number variable.
func (v *Values) SetNumber(name string, value int64) {
	v.env.Set(v.slot(name, condition.Number), condition.Value{Num: value})
}

// Text returns a text variable that is already set or pinned, so that others
// can follow from it.
func (v *Values) Text(name string) (value string, set bool) {
	slot := v.slot(name, condition.Text)
	if v.env.Known&(1<<slot) == 0 {
		return "", false
	}
	return v.env.Get(slot).Text, true
}

func (v *Values) slot(name string, kind condition.Kind) int {
	for _, variable := range v.variables {
		if variable.Name == name && variable.Kind == kind {
			return variable.Slot
		}
	}
	panic("rules: the provider declares no variable " + name + " of that type")
}

func (v Variable) compile(slot int) *condition.Variable {
	compiled := &condition.Variable{Name: v.Name, Kind: kinds[v.Type], Slot: slot, Min: v.Min, Max: v.Max, Spell: v.Spell}
	if len(v.Values) == 0 {
		return compiled
	}
	compiled.Values = v.Values
	spellings := make(map[string]string, 2*len(v.Values))
	for _, value := range v.Values {
		spellings[strings.ToLower(value)] = value
	}
	for _, value := range v.Values {
		spellings[value] = value
	}
	compiled.Spell = func(text string) (string, error) {
		value, ok := spellings[text]
		if !ok {
			value, ok = spellings[strings.ToLower(text)]
			if !ok {
				return "", v.never(text, spellings)
			}
		}
		return value, nil
	}
	return compiled
}

func (v Variable) never(text string, spellings map[string]string) error {
	hint := ""
	plain := norm.NFKC.String(text) // an East Asian keyboard may have typed it in full width
	if spellings[strings.ToLower(plain)] != "" || utf8.RuneCountInString(plain) > len("XX") ||
		len(v.Values) < 50 { // any two letters are close to some country
		hint = suggest.Hint(plain, v.Values)
	}
	if v.Suggest != nil {
		if meant := v.Suggest(plain); slices.Contains(v.Values, meant) {
			hint = suggest.Mean(meant)
		}
	}
	parts := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("-–,|/. ", r) })
	if len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool { return spellings[part] == "" }) {
		hint = "; write several values as a list, in [ ] with commas, and name each one of a range"
	}
	if v.Noun == "" {
		return fmt.Errorf("%q is not a value of %s%s", text, v.Name, hint)
	}
	return fmt.Errorf("%q is not %s%s", text, v.Noun, hint)
}
