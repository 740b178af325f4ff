package stored

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/jsonnode"
	"github.com/turnout-edge/turnout/rules/internal/keys"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/plan"
)

// FirstRelease is the abilities of a POP that reports none. It never changes.
const FirstRelease = `title to split split.name split.to split.weight status aliases tags disabled forward_query
	forward_path timezone starts pending_to expires expired_to languages values lists prewarm password_hash
	rules rules.name rules.when rules.to rules.split rules.split.name rules.split.to rules.split.weight
	rules.status rules.disabled
	tests tests.name tests.given tests.request tests.request.host tests.request.path tests.request.ip
	tests.request.headers tests.expect tests.expect.rule tests.expect.variant tests.expect.status tests.expect.to
	var:language var:locale var:referrer var:referrer_url var:ip var:pop var:now var:date var:clock var:hour
	var:weekday var:device var:os var:browser var:in_app var:bot var:country var:continent var:subdivision var:city`

// Need is something that a link can ask of the POP that serves it.
type Need struct {
	// Ability is the word in which a POP reports it. It is part of the protocol.
	Ability string
	// Within is the ability for the key that holds this key, if one does.
	Within string
	// Name is for messages.
	Name string
	// Variable is set for a variable, which a POP's plugins and databases decide.
	Variable bool
	// UsedBy is given a link and the JSON of its spec.
	UsedBy func(link *rules.Link, spec []byte) bool
}

// Needs returns all that a link which passes the compiler can ask of a POP. A new
// key or variable is among them by itself. Anything else that an older POP would
// misread must be added here.
func Needs(compiler *rules.Compiler) []Need {
	var needs []Need
	for _, path := range keys.Paths[rules.Spec]() {
		needs = append(needs, keyNeed(path))
	}
	for _, name := range location.BuiltInNames {
		_, err := compiler.Compile("", "probe", &rules.Spec{To: "https://example.com/${" + name + "}"})
		if err == nil && compiler.Provider(name) == nil {
			needs = append(needs, insertNeed(name))
		}
	}
	for slot, variable := range variablesBySlot(compiler) {
		needs = append(needs, Need{
			Ability: "var:" + variable.Name, Name: "the variable " + variable.Name, Variable: true,
			UsedBy: func(link *rules.Link, _ []byte) bool { return plan.Of(link).Slots&(1<<slot) != 0 },
		})
	}
	return needs
}

// Abilities returns what a POP with this compiler reports. Its providers must be open.
func Abilities(compiler *rules.Compiler) (abilities []string) {
	for _, need := range Needs(compiler) {
		name := strings.TrimPrefix(need.Ability, "var:")
		partial, ok := compiler.Provider(name).(rules.PartialProvider)
		if !need.Variable || !ok || partial.Lacks(name) == nil {
			abilities = append(abilities, need.Ability)
		}
	}
	return abilities
}

// variablesBySlot puts the built-in variables first, as a plan numbers them.
func variablesBySlot(compiler *rules.Compiler) []rules.Variable {
	all := compiler.Variables()
	builtIn := slices.IndexFunc(all, func(v rules.Variable) bool { return compiler.Provider(v.Name) == nil })
	return slices.Concat(all[builtIn:], all[:builtIn])
}

func keyNeed(path string) Need {
	steps := strings.Split(path, ".")
	quoted := []byte(`"` + steps[len(steps)-1] + `"`)
	return Need{
		Ability: path, Within: strings.Join(steps[:len(steps)-1], "."), Name: "the key " + path,
		UsedBy: func(_ *rules.Link, spec []byte) bool {
			return bytes.Contains(spec, quoted) && len(Values(spec, steps...)) > 0
		},
	}
}

func insertNeed(name string) Need {
	written := "${" + name + "}"
	opening := []byte("${" + name)
	return Need{Ability: "insert:" + name, Name: written, UsedBy: func(_ *rules.Link, spec []byte) bool {
		return bytes.Contains(spec, opening) && slices.ContainsFunc(Texts(spec), func(text string) bool {
			return slices.Contains(location.Inserted(text), name)
		})
	}}
}

// Values returns what a spec has under a path of keys, through any lists on the way.
func Values(spec []byte, path ...string) []*yaml.Node {
	root, err := jsonnode.Parse(spec)
	if err != nil {
		return nil
	}
	return valuesAt(root, path)
}

func valuesAt(node *yaml.Node, path []string) (values []*yaml.Node) {
	if len(path) == 0 {
		return []*yaml.Node{node}
	}
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode {
			values = append(values, valuesAt(child, path)...)
		} else if i%2 == 1 && node.Content[i-1].Value == path[0] {
			values = append(values, valuesAt(child, path[1:])...)
		}
	}
	return values
}

// Texts returns the texts of a spec that may be destinations, or go into one.
func Texts(spec []byte) []string {
	root, err := jsonnode.Parse(spec)
	if err != nil {
		return nil
	}
	return textsIn(root)
}

func textsIn(node *yaml.Node) (texts []string) {
	if node.Kind == yaml.ScalarNode {
		return []string{node.Value}
	}
	never := []string{"title", "tags", "lists", "when", "tests"}
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode || i%2 == 1 && !slices.Contains(never, node.Content[i-1].Value) {
			texts = append(texts, textsIn(child)...)
		}
	}
	return texts
}
