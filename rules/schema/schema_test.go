//go:build unix

package schema_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/keys"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/schema"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func asJSON[T any](value T) any {
	return must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(value)))))
}

// plain reads YAML as an editor does: keys and dates are text.
func plain(node *yaml.Node) {
	for i, child := range node.Content {
		if child.Tag == "!!timestamp" || node.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge" {
			child.Tag = "!!str"
		}
		plain(child)
	}
}

func validate(text []byte, extra ...rules.Variable) error {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("links.json",
		asJSON(schema.For(append(stdvars.Compiler().Variables(), extra...)))); err != nil {
		panic(err)
	}
	compiled := must(compiler.Compile("links.json"))
	documents := must(yaml.NewLoader(bytes.NewReader(text)))
	for {
		var node yaml.Node
		var document any
		if err := documents.Load(&node); errors.Is(err, io.EOF) {
			return nil
		}
		plain(&node)
		if err := errors.Join(node.Decode(&document), compiled.Validate(asJSON(document))); err != nil {
			return err
		}
	}
}

func TestAcceptsEveryExample(t *testing.T) {
	examples := must(filepath.Glob("../../examples/links/*.yaml"))
	if len(examples) == 0 {
		t.Fatal("the examples have moved")
	}
	for _, name := range append(examples, "../../cmd/starter.yaml") {
		if err := validate(must(os.ReadFile(name))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAcceptsReportedCases(t *testing.T) {
	if err := validate(must(os.ReadFile(servers.Data(t, "cases/reported.yaml")))); err != nil {
		t.Error(err)
	}
}

func TestAgreesWithTheLoader(t *testing.T) {
	for link, sound := range map[string]bool{
		`{to: /a, aliases: 404, tags: [[1], no], disabled: No, status: "301", forward_query: [utm_*]}`: true,
		`{split: [/a, /b], rules: [[{when: {country: [eu27, no], in_app: true}, status: 451}]]}`:       true,
		`{rules: {when: {not: bot, query.id: 7, hour: [1, 2]}, to: "myapp:x"}}`:                        true,
		`{to: /a, tests: [{given: {os: iOS, country: "", bucket: 1.5}, expect: /a}]}`:                  true,

		`example.com`: false, `{too: /a}`: false, `{to: /a, status: 201}`: false, `{to: /a, forward_path: maybe}`: false,
		`{rules: [{to: /a}]}`: false, `{rules: [{when: {contry: DE}, to: /a}]}`: false, `{rules: [{when: {hour: 25}, to: /a}]}`: false,
		`{rules: [{when: {bucket: 1}, to: /a}]}`: false, `{split: [{to: /a, weight: -1}]}`: false, `{tests: [{name: a}]}`: false,
		`{tests: [{given: {country: UK}, expect: /a}]}`: false, `{tests: [{link: a, expect: /a}]}`: false,
	} {
		text := []byte("x-notes: [1]\nlinks:\n  a: " + link)
		_, loadErr := linkfile.Loader{}.Parse("links.yaml", text)
		if err := validate(text); (err == nil) != sound || (loadErr == nil) != sound {
			t.Errorf("%s: want sound=%t; the schema says %v; the loader says %v", link, sound, err, loadErr)
		}
	}
}

func TestKnowsPluginsVariables(t *testing.T) {
	text := []byte("links: {a: {rules: [{when: {plan: pro}, to: /a}], tests: [{given: {plan: pro}, expect: /a}]}}")
	with, without := validate(
		text,
		rules.Variable{Name: "plan", Type: rules.Text, Values: []string{"pro"}},
	), validate(
		text,
	)
	if with != nil || without == nil {
		t.Errorf("with the variable: %v; without it: %v", with, without)
	}
}

// A link's keys come from one declaration, but the parser lists the top-level keys itself.
func TestHasTheParsersTopLevelKeys(t *testing.T) {
	described := schema.For(nil).Properties
	for _, name := range must(filepath.Glob("../linkfile/*.go")) {
		for node := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), name, nil, 0))) {
			table, ok := node.(*ast.ValueSpec)
			if !ok || table.Names[0].Name != "documentKeys" {
				continue
			}
			var parsed []string
			for _, entry := range table.Values[0].(*ast.CompositeLit).Elts {
				parsed = append(parsed, strings.Trim(entry.(*ast.KeyValueExpr).Key.(*ast.BasicLit).Value, `"`))
			}
			slices.Sort(parsed)
			if want := slices.Sorted(maps.Keys(described)); !slices.Equal(parsed, want) {
				t.Errorf("the parser has %v, but the schema has %v", parsed, want)
			}
			return
		}
	}
	t.Error("the parser has no documentKeys")
}

func TestEveryKeyIsDescribedAndInTheManual(t *testing.T) {
	manual := string(must(os.ReadFile("../../docs/link-file.md")))
	for _, declared := range []map[string]*keys.Key{keys.Of[rules.Spec](), keys.Of[rules.Rule](), keys.Of[rules.Variant](), keys.Of[rules.Card]()} {
		for name, key := range declared {
			if key.Doc == "" {
				t.Errorf("the key %s has no doc tag", name)
			}
			if !strings.Contains(manual, "`"+name+"`") {
				t.Errorf("docs/link-file.md does not mention the key %s", name)
			}
		}
	}
}
