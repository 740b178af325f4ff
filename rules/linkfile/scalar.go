package linkfile

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/rules/condition"
)

// scalar returns a value as it was written, so 404, 007 and NO are all text.
func (d *decoder) scalar(node *yaml.Node) (string, bool) {
	node = d.resolve(node)
	if node == nil {
		return "", false
	}
	if node.Kind != yaml.ScalarNode {
		d.errorf(node, "expected a single value here, but found %s; if it is meant as text, put it in quotes",
			describe(node))
		return "", false
	}
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return strings.TrimRight(node.Value, "\n"), true
	}
	return node.Value, true
}

func (d *decoder) text(node *yaml.Node) string {
	text, _ := d.scalar(node)
	return text
}

// setting reads a value that may be unset with null, but not left blank: a
// blank expires or password_hash is a slip that would leave a link open.
func (d *decoder) setting(node *yaml.Node) string {
	text, ok := d.scalar(node)
	if ok && text == "" {
		d.errorf(node, "%s has no value", d.path[strings.LastIndexByte(string(d.path), '.')+1:])
	}
	if isNull(node) {
		return ""
	}
	return text
}

// verbatim reads text whose final line break counts. It is nil for null.
func (d *decoder) verbatim(node *yaml.Node) *string {
	if isNull(node) {
		d.setting(node) // reports a blank
		return nil
	}
	if _, ok := d.scalar(node); !ok {
		return new("")
	}
	return new(target(node).Value)
}

func (d *decoder) optional(node *yaml.Node) string {
	if isNull(node) {
		return ""
	}
	return d.text(node)
}

func (d *decoder) texts(node *yaml.Node) []string { return each(d, node, d.text) }

func (d *decoder) textMap(node *yaml.Node) map[string]string {
	pairs := d.pairs(node, "a map of names and values")
	if len(pairs) == 0 {
		return nil
	}
	texts := make(map[string]string, len(pairs))
	for _, p := range pairs {
		d.field(p.name, p.key, p.value, func() { texts[p.name] = d.text(p.value) })
	}
	return texts
}

func (d *decoder) boolean(node *yaml.Node) bool {
	text := d.setting(node)
	value, err := condition.ParseBool(text)
	if err != nil && text != "" {
		d.errorf(node, "%v", err)
	}
	return value
}

func (d *decoder) whole(node *yaml.Node) int {
	text := d.setting(node)
	number, err := strconv.ParseInt(text, 10, 32)
	if text != "" && err != nil {
		d.errorf(node, "%q is not a whole number of at most 9 digits; write one such as 10 or -1", text)
	}
	return int(number)
}

func (d *decoder) status(node *yaml.Node) int {
	text := d.setting(node)
	status, err := strconv.Atoi(text)
	if text != "" && (err != nil || status < 100 || status > 599) {
		d.errorf(node, "%q is not an HTTP status; write a number such as 302", text)
	}
	return status
}
