package linkfile

import (
	"sync"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/jsonnode"
)

// jsonScratch is the memory that ParseLink reuses. No Spec points into it.
type jsonScratch struct {
	parser    jsonnode.Parser
	marks     []mark
	markPaths []byte
}

var jsonScratches = sync.Pool{New: func() any { return &jsonScratch{} }}

// maxPooledJSON keeps the tree of a rare large link out of the pool.
const maxPooledJSON = 16 << 10

// ParseLink reads one link from JSON with the link file's keys, as a Spec
// marshals. It does not compile it. The error, if any, is a rules.Problems.
func ParseLink(data []byte) (*rules.Spec, error) {
	if findLongList(data) >= 0 {
		return nil, rules.Problems{{Message: longList}}
	}
	scratch, _ := jsonScratches.Get().(*jsonScratch)
	if len(data) <= maxPooledJSON {
		defer jsonScratches.Put(scratch)
	}
	node, err := scratch.parser.Parse(data)
	if err != nil {
		return nil, rules.Problems{{Message: err.Error()}}
	}
	var problems rules.Problems
	d := newDecoder(len(data), func(_ span, field, message string) {
		problems = append(problems, rules.Problem{Field: field, Message: message})
	})
	d.marks, d.markPaths = scratch.marks, scratch.markPaths
	spec := d.link(node, node, inherited{})
	scratch.marks, scratch.markPaths = d.marks, d.markPaths
	if problems != nil {
		return nil, problems
	}
	return spec, nil
}
