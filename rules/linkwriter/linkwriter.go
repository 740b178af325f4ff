// Package linkwriter writes link files as a person would.
package linkwriter

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/jsonnode"
)

// Link is one link to write.
type Link struct {
	Domain, Slug string
	Spec         *rules.Spec
	// Comment goes above the link.
	Comment string
}

// Write writes one document a domain, in the order of their first links.
func Write(w io.Writer, links []Link) error { return write(writer{Writer: bufio.NewWriter(w)}, links) }

// WriteWithDefaults is Write, but says once a document the settings that most
// of its links share. The links answer the same; their Specs may differ.
func WriteWithDefaults(w io.Writer, links []Link) error {
	return write(writer{Writer: bufio.NewWriter(w), hoists: true}, links)
}

// WriteTerse is Write for a file that only a program reads. Each link is one line of JSON, which is several times as quick.
func WriteTerse(w io.Writer, links []Link) error {
	return write(writer{Writer: bufio.NewWriter(w), terse: true}, links)
}

func write(out writer, links []Link) error {
	var domains []string
	byDomain := map[string][]Link{}
	for _, link := range links {
		if byDomain[link.Domain] == nil {
			domains = append(domains, link.Domain)
		}
		byDomain[link.Domain] = append(byDomain[link.Domain], link)
	}
	if len(links) == 0 {
		out.line("", "links: {}")
	}
	for i, domain := range domains {
		if i > 0 {
			out.line("", "---")
		}
		out.document(domain, byDomain[domain])
	}
	if out.err != nil {
		return out.err
	}
	return out.Flush()
}

// Test returns a test as an item of a link's tests, on one line.
func Test(test rules.Test) (string, error) {
	node, err := toNode(test)
	if err != nil {
		return "", err
	}
	tidy(node, true)
	text, err := dump(node)
	return "- " + strings.TrimSpace(string(text)), err
}

type writer struct {
	*bufio.Writer
	hoists, terse bool
	err           error
}

func (w *writer) line(indent, text string) { _, _ = w.WriteString(indent + text + "\n") } // Flush reports errors

func (w *writer) document(domain string, links []Link) {
	if domain != "" {
		w.entry("", "domain", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: domain})
	}
	if w.hoists {
		if defaults := hoist(links); defaults != nil {
			w.link("", "defaults", Link{Spec: defaults})
		}
	}
	if i := slices.IndexFunc(links, func(l Link) bool { return l.Slug == rules.NotFoundSlug }); i >= 0 {
		w.link("", "not_found", links[i])
		links = slices.Delete(links, i, i+1)
	}
	w.section("links:", links, false)
	w.section("patterns:", links, true)
}

// section writes either the patterns, or the other links.
func (w *writer) section(heading string, links []Link, patterns bool) {
	for _, link := range links {
		if link.Spec.Pattern != patterns {
			continue
		}
		if heading != "" {
			w.line("", heading)
			heading = ""
		}
		link.Spec = new(*link.Spec)
		link.Spec.Pattern = false // the heading says it
		w.link("  ", link.Slug, link)
	}
}

func (w *writer) link(indent, key string, link Link) {
	if link.Comment != "" {
		w.line(indent,
			"# "+strings.Join(strings.FieldsFunc(link.Comment, func(r rune) bool { return !unicode.IsPrint(r) }), " "))
	}
	if w.terse {
		spec, err := json.Marshal(link.Spec)
		w.err = cmp.Or(w.err, err)
		w.line(indent, "? "+strconv.Quote(key))
		w.line(indent, ": "+notInYAML.ReplaceAllStringFunc(string(spec), escape))
		return
	}
	node, err := toNode(link.Spec)
	if err != nil {
		w.err = err
		return
	}
	if len(node.Content) == 2 && node.Content[0].Value == "to" {
		node = node.Content[1]
	}
	w.entry(indent, key, node)
}

// notInYAML finds what JSON leaves as it is, and YAML takes only as an escape.
var notInYAML = regexp.MustCompile(`[\x7f-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

func escape(text string) string { return strings.Trim(strconv.QuoteToASCII(text), `"`) }

// entry encodes one key at a time, so that memory does not grow with the file.
func (w *writer) entry(indent, key string, value *yaml.Node) {
	name := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}
	tidy(name, false)
	tidy(value, false)
	text, err := dump(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{name, value}})
	if err != nil {
		w.err = err
	}
	for line := range bytes.Lines(text) {
		w.line(indent, string(bytes.TrimSuffix(line, []byte("\n"))))
	}
}

func toNode[T *rules.Spec | rules.Test](value T) (*yaml.Node, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return jsonnode.Parse(data)
}

func dump(node *yaml.Node) ([]byte, error) {
	return yaml.Dump(node, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1),
		yaml.WithQuotePreference(yaml.QuoteDouble))
}

var (
	inlineKeys = []string{"when", "given", "request", "expect", "values"}
	// needsQuotes finds text that some YAML reader would take for something else.
	needsQuotes = regexp.MustCompile(
		`^(?i:y|n|yes|no|on|off|<<|=|[-+.]?\d[\d:._-]*)$|[\x00-\x1f\x7f\x{85}\x{2028}\x{2029}]`,
	)
)

// tidy chooses styles: short things on one line, and quotes only where needed.
func tidy(node *yaml.Node, inline bool) {
	if node.Kind == yaml.ScalarNode {
		node.Style = 0
		if node.Tag == "!!str" &&
			(needsQuotes.MatchString(node.Value) || inline && strings.ContainsAny(node.Value, "?:,[]{}")) {
			node.Style = yaml.DoubleQuotedStyle
		}
		return
	}
	inline = inline || node.Kind == yaml.SequenceNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.ScalarNode
	if inline {
		node.Style = yaml.FlowStyle
	}
	for i, child := range node.Content {
		short := node.Kind == yaml.MappingNode && i%2 == 1 && child.Kind != yaml.ScalarNode &&
			slices.Contains(inlineKeys, node.Content[i-1].Value)
		tidy(child, inline || short)
	}
}
