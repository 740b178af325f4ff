package linkfile

import (
	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/rules"
)

// writtenTest is a test and, at the top level, the link that it names.
type writtenTest struct {
	rules.Test
	link string
}

var testKeys = keys[writtenTest]{
	"name": func(d *decoder, t *writtenTest, n *yaml.Node) { t.Name = d.optional(n) },
	"link": func(d *decoder, t *writtenTest, n *yaml.Node) { t.link = d.text(n) },
	"given": func(d *decoder, t *writtenTest, n *yaml.Node) {
		t.Given = map[string]string{}
		d.dotted(d.pairs(n, "a map of variables"), func(name string, value *yaml.Node) { t.Given[name] = d.text(value) })
	},
	"request": func(d *decoder, t *writtenTest, n *yaml.Node) {
		requestKeys.read(d, &t.Request, d.pairs(n, "a map with path, ip or headers"))
	},
	"expect": func(d *decoder, t *writtenTest, n *yaml.Node) {
		if isScalar(n) {
			t.Expect.To = d.optional(n)
		} else {
			expectKeys.read(d, &t.Expect, d.pairs(n, "a URL, or a map with to, rule, variant or status,"))
		}
	},
}

var requestKeys = keys[rules.TestRequest]{
	"host":    func(d *decoder, r *rules.TestRequest, n *yaml.Node) { r.Host = d.setting(n) },
	"path":    func(d *decoder, r *rules.TestRequest, n *yaml.Node) { r.Path = d.setting(n) },
	"ip":      func(d *decoder, r *rules.TestRequest, n *yaml.Node) { r.IP = d.setting(n) },
	"headers": func(d *decoder, r *rules.TestRequest, n *yaml.Node) { r.Headers = d.textMap(n) },
}

var expectKeys = keys[rules.Expect]{
	"to":      func(d *decoder, e *rules.Expect, n *yaml.Node) { e.To = d.setting(n) },
	"rule":    func(d *decoder, e *rules.Expect, n *yaml.Node) { e.Rule = d.setting(n) },
	"variant": func(d *decoder, e *rules.Expect, n *yaml.Node) { e.Variant = d.setting(n) },
	"status":  func(d *decoder, e *rules.Expect, n *yaml.Node) { e.Status = d.status(n) },
}

func (d *decoder) anyTest(node *yaml.Node) (test writtenTest) {
	before := d.faults
	testKeys.read(d, &test, d.pairs(node, "a test"))
	if test.Expect == (rules.Expect{}) && d.faults == before {
		d.errorf(node, "this test expects nothing; add expect, with a URL or a map of to, rule, variant and status")
	}
	return test
}

// test reads a test that stands under its link.
func (d *decoder) test(node *yaml.Node) rules.Test {
	test := d.anyTest(node)
	if test.link != "" {
		d.errorf(node, "only a top-level test takes link; to ask for another path here, use request")
	}
	return test.Test
}
