// Package jsonnode reads JSON into a YAML tree, so that one reader and one
// writer serve link files and the API alike. The YAML parser cannot do it: it
// refuses the surrogate pairs in which JSON writes emoji.
package jsonnode

import (
	"encoding/json"
	"fmt"

	fast "github.com/segmentio/encoding/json"
	"go.yaml.in/yaml/v4"
)

// Parse returns the tree of one JSON value, with its keys in order.
func Parse(data []byte) (*yaml.Node, error) { return new(Parser).Parse(data) }

// Parser builds each tree from the nodes of the one before.
type Parser struct {
	nodes []*yaml.Node
	used  int
}

// Parse returns a tree that is valid until the next call. Its strings stay valid.
func (p *Parser) Parse(data []byte) (*yaml.Node, error) {
	// The tokenizer checks neither the grammar nor the depth.
	if !json.Valid(data) {
		return nil, fmt.Errorf("not valid JSON: %w", json.Unmarshal(data, new(json.RawMessage)))
	}
	p.used = 0
	open := append(make([]*yaml.Node, 0, 16), p.node(yaml.DocumentNode, "", nil))
	tokens := fast.NewTokenizer(data)
	for tokens.Next() {
		switch tokens.Delim {
		case ',', ':':
		case '}', ']':
			open = open[:len(open)-1]
		default:
			node, parent := p.fromToken(tokens), open[len(open)-1]
			parent.Content = append(parent.Content, node)
			if node.Kind != yaml.ScalarNode {
				open = append(open, node)
			}
		}
	}
	if tokens.Err != nil {
		return nil, tokens.Err
	}
	return open[0].Content[0], nil
}

func (p *Parser) fromToken(token *fast.Tokenizer) *yaml.Node {
	switch {
	case token.Delim == '{':
		return p.node(yaml.MappingNode, "", nil)
	case token.Delim == '[':
		return p.node(yaml.SequenceNode, "", nil)
	case token.Value.String():
		node := p.node(yaml.ScalarNode, "!!str", token.String())
		node.Style = yaml.DoubleQuotedStyle
		return node
	case token.Value.Null():
		return p.node(yaml.ScalarNode, "!!null", token.Value)
	default:
		return p.node(yaml.ScalarNode, "", token.Value)
	}
}

func (p *Parser) node(kind yaml.Kind, tag string, value []byte) *yaml.Node {
	if p.used == len(p.nodes) {
		p.nodes = append(p.nodes, &yaml.Node{})
	}
	node := p.nodes[p.used]
	p.used++
	node.Kind = kind
	node.Tag = tag
	node.Style = 0
	node.Content = node.Content[:0]
	if node.Value != string(value) { // links of one shape have the same keys in the same places
		node.Value = string(value)
	}
	return node
}
