package condition

import (
	"slices"
	"strings"
)

// Explain says which of the request's values made the node hold or fail.
// It reads nothing that Holds would not have read.
func (n *Node) Explain(e *Env) string {
	held := n.Holds(e)
	deciding := n
	// When a chain of && does not hold, explain only its first part that does not.
	for !held && deciding.Op == And {
		deciding = deciding.Kids[slices.IndexFunc(deciding.Kids, func(kid *Node) bool { return !kid.Holds(e) })]
	}
	facts := strings.Join(deciding.facts(e, nil), ", ")
	switch {
	case held && facts == "":
		return "always"
	case held:
		return facts
	case facts == "":
		return "never holds"
	}
	return "needs " + deciding.String() + ", but " + facts
}

// facts appends a phrase such as `os is "ios"` for each operand that evaluating the node reads.
func (n *Node) facts(e *Env, facts []string) []string {
	operands := n.Reads
	if n.Op > Not && n.Op != Opaque {
		operands = []Operand{n.Operand}
	}
	for _, operand := range operands {
		value := operand.Kind().Literal(operand.Read(e))
		if value == `""` {
			value = "unknown"
		}
		if fact := operand.String() + " is " + value; !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	for _, kid := range n.Kids {
		facts = kid.facts(e, facts)
		if kid.Holds(e) == (n.Op == Or) {
			break // evaluation stops here too
		}
	}
	return facts
}
