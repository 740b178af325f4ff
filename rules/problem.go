package rules

import (
	"fmt"
	"strconv"
	"strings"
)

// The limits of one link.
const (
	maxRules       = 1000
	maxCondition   = 8 << 10
	maxSlug        = 512
	maxDestination = 8 << 10
	// maxForwardDepth bounds the lookups that one request can cause.
	maxForwardDepth = 3
)

// Problem is a fault in a Spec.
type Problem struct {
	// Field is a path such as "rules[1].when.country[0]", or "" for the whole link.
	Field   string
	Message string
	// InKey is set when the fault is in the field's name, not in its value.
	InKey bool
	// From and To, unless equal, narrow it to a range of the value's characters.
	From, To int
}

// Problems is every fault found in a Spec.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Message
		if problem.Field != "" {
			lines[i] = problem.Field + ": " + problem.Message
		}
	}
	return strings.Join(lines, "\n")
}

func (p *Problems) add(at field, format string, args ...any) {
	*p = append(*p, Problem{Field: at.String(), Message: fmt.Sprintf(format, args...)})
}

func (p *Problems) addKey(at field, format string, args ...any) {
	p.add(at, format, args...)
	(*p)[len(*p)-1].InKey = true
}

func (p Problems) orNil() error {
	if len(p) == 0 {
		return nil
	}
	return p
}

// field is a path into a Spec. It is spelled out only for a Problem, so that
// sound links do not pay for it.
type field struct {
	parent *field
	name   string
	index  int
}

func top(name string) field            { return field{name: name} }
func (f *field) key(name string) field { return field{parent: f, name: name} }
func (f *field) item(index int) field  { return field{parent: f, index: index + 1} }

func (f field) String() string {
	var path []byte
	for step := &f; step != nil; step = step.parent {
		if step.index > 0 {
			path = append([]byte("["+strconv.Itoa(step.index-1)+"]"), path...)
		} else if step.name != "" {
			path = append([]byte("."+step.name), path...)
		}
	}
	return strings.TrimPrefix(string(path), ".")
}
