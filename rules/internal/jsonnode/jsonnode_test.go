package jsonnode_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/rules/internal/jsonnode"
)

// tokens lists a tree as encoding/json would list its source.
func tokens(node *yaml.Node) []string {
	brackets := map[yaml.Kind]string{yaml.MappingNode: "{}", yaml.SequenceNode: "[]"}[node.Kind]
	if brackets == "" {
		return []string{node.Value}
	}
	all := []string{brackets[:1]}
	for _, child := range node.Content {
		all = append(all, tokens(child)...)
	}
	return append(all, brackets[1:])
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, text := range []string{
		` {"z": [1.50, -2e3, true, null, {}], "a": "\ud83c\udf89 \"é\"\n", "": []} `, `"\ud83c"`, "[\"\xff\"]", `007`, `{"a" 1}`, `1 2`, ``,
		strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000),
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var parser jsonnode.Parser
		if _, err := parser.Parse([]byte(`{"left": ["over", {"from": null}], "before": 1}`)); err != nil {
			t.Fatal(err)
		}
		node, err := parser.Parse(data)
		if (err == nil) != json.Valid(data) {
			t.Fatalf("got the error %v", err)
		} else if err != nil {
			return
		}
		var want []string
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if token == nil {
				token = "null"
			}
			want = append(want, fmt.Sprint(token))
		}
		if got := tokens(node); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
