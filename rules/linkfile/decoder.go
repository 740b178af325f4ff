package linkfile

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/rules"
)

// Aliases can make a small file stand for a huge one. The work of reading is
// counted in nodes, and these bound it beyond what the file's size accounts for.
const (
	nodesPerLink = 1 << 20
	nodesPerFile = 10 << 20
	nodesPerByte = 32
	maxDepth     = 200
)

// decoder reads a YAML tree into Specs. It walks the tree itself, because
// yaml's own decoding is quadratic in a map's keys and forgets positions.
type decoder struct {
	// fault receives each error, with the path of its field.
	fault func(at span, field, message string)
	// faults counts them.
	faults int

	// apps is what "app: true" stands for in the current document, or nil.
	apps *documentApps

	// path is the field being read, such as "rules[0].when".
	path []byte
	// marks says where each field of the current link stands.
	marks     []mark
	markPaths []byte
	markIndex map[string]mark // built for the first lookup

	size, linkBudget, fileBudget, depth int
	exhausted                           bool
}

type mark struct {
	from, to   int // its path, in markPaths
	key, value *yaml.Node
}

func newDecoder(size int, fault func(at span, field, message string)) *decoder {
	d := &decoder{fault: fault, size: size, fileBudget: nodesPerFile + nodesPerByte*size}
	d.restart()
	return d
}

// restart begins another link.
func (d *decoder) restart() {
	d.path = d.path[:0]
	d.marks = d.marks[:0]
	d.markPaths = d.markPaths[:0]
	d.markIndex = nil
	d.linkBudget = nodesPerLink + d.size
}

func (d *decoder) errorf(at *yaml.Node, format string, args ...any) {
	d.faults++
	if !d.exhausted {
		d.fault(spanOf(at), string(d.path), fmt.Sprintf(format, args...))
	}
}

// resolve follows an alias and charges for the node. It returns nil, having
// said why, if the node cannot be used.
func (d *decoder) resolve(node *yaml.Node) *yaml.Node {
	use := node
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if !d.charge(use, 1+len(node.Value)/16) {
		return nil
	}
	if tag := node.Tag; tag != "" && tag[0] == '!' &&
		(len(tag) < 2 || tag[1] != '!' || node.Style&yaml.TaggedStyle != 0 && tag != "!!str") {
		d.errorf(&yaml.Node{Line: node.Line, Column: node.Column, Value: tag},
			`YAML reads %s as a tag; put the whole value in quotes, as in "!bot"`, tag)
		return nil
	}
	return node
}

func (d *decoder) charge(at *yaml.Node, nodes int) bool {
	d.linkBudget, d.fileBudget = d.linkBudget-nodes, d.fileBudget-nodes
	switch {
	case d.depth > maxDepth:
		d.errorf(at, "maps and lists are nested more than %d levels deep here", maxDepth)
		d.exhausted = true
	case d.linkBudget < 0 || d.fileBudget < 0:
		d.errorf(at, "the expansion of aliases and defaults is past its limit here: "+
			"they repeat far more than the file's size accounts for")
		d.exhausted = true
	}
	return !d.exhausted
}

// field reads a value under a key, and remembers where both stand.
func (d *decoder) field(name string, key, value *yaml.Node, read func()) {
	outer := len(d.path)
	if outer > 0 {
		d.path = append(d.path, '.')
	}
	d.path = append(d.path, name...)
	d.depth++ // a list's level is counted by flatten
	d.enter(outer, key, value, read)
	d.depth--
}

// item reads an item of a list, and remembers where it stands.
func (d *decoder) item(index int, value *yaml.Node, read func()) {
	outer := len(d.path)
	d.path = append(strconv.AppendInt(append(d.path, '['), int64(index), 10), ']')
	d.enter(outer, value, value, read)
}

func (d *decoder) enter(outer int, key, value *yaml.Node, read func()) {
	d.mark(key, value)
	read()
	d.path = d.path[:outer]
}

func (d *decoder) mark(key, value *yaml.Node) {
	d.marks = append(d.marks, mark{len(d.markPaths), len(d.markPaths) + len(d.path), key, value})
	d.markPaths = append(d.markPaths, d.path...)
}

func (d *decoder) index() map[string]mark {
	if d.markIndex == nil {
		d.markIndex = make(map[string]mark, len(d.marks))
		for _, m := range d.marks {
			d.markIndex[string(d.markPaths[m.from:m.to])] = m
		}
	}
	return d.markIndex
}

// locate returns where a problem that the compiler found stands in the file.
func (d *decoder) locate(src *source, problem rules.Problem) span {
	path := problem.Field
	m, found := d.index()[path]
	for !found && path != "" {
		path = parentField(path)
		m, found = d.index()[path]
	}
	node := m.value
	if node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode {
		node = node.Alias
	}
	switch {
	case problem.InKey || node.Kind != yaml.ScalarNode:
		return spanOf(firstKey(m.key))
	case problem.From != problem.To:
		return src.within(node, problem.From, problem.To)
	}
	return spanOf(node)
}

func parentField(path string) string {
	return path[:max(strings.LastIndexAny(path, ".["), 0)]
}
