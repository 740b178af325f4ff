// Package jsonnode reads JSON into a YAML tree, so that one reader and one
// writer serve link files and the API alike. The YAML parser cannot do it: it
// refuses the surrogate pairs in which JSON writes emoji.
package jsonnode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"
)

// Parse returns the tree of one JSON value, with its keys in order.
func Parse(data []byte) (*yaml.Node, error) {
	// This also bounds the depth, which the token stream does not.
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber()
	open := []*yaml.Node{{}}
	for {
		token, err := tokens.Token()
		if errors.Is(err, io.EOF) {
			return open[0].Content[0], nil
		} else if err != nil {
			return nil, err
		}
		if token == json.Delim('}') || token == json.Delim(']') {
			open = open[:len(open)-1]
			continue
		}
		node, parent := fromToken(token), open[len(open)-1]
		if parent.Content = append(parent.Content, node); node.Kind != yaml.ScalarNode {
			open = append(open, node)
		}
	}
}

func fromToken(token json.Token) *yaml.Node {
	switch value := token.(type) {
	case json.Delim:
		if value == '{' {
			return &yaml.Node{Kind: yaml.MappingNode}
		}
		return &yaml.Node{Kind: yaml.SequenceNode}
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: value}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
	}
}
