package linkfile

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/keys"
)

// document is one YAML document of a link file.
type document struct {
	inherited
	// domains has the hosts on which the links answer, or only "" for any.
	domains                          []string
	links, patterns, notFound, tests *yaml.Node
}

// documentKeys says how each top-level key is read.
var documentKeys = map[string]func(*decoder, *document, *yaml.Node){
	"links":     func(_ *decoder, doc *document, n *yaml.Node) { doc.links = n },
	"apps":      func(d *decoder, _ *document, n *yaml.Node) { d.apps = d.documentApps(n) },
	"patterns":  func(_ *decoder, doc *document, n *yaml.Node) { doc.patterns = n },
	"not_found": func(_ *decoder, doc *document, n *yaml.Node) { doc.notFound = n },
	"tests":     func(_ *decoder, doc *document, n *yaml.Node) { doc.tests = n },
	"lists":     func(d *decoder, doc *document, n *yaml.Node) { doc.lists = d.lists(n, nil) },
	"defaults":  func(d *decoder, doc *document, n *yaml.Node) { doc.defaults = d.defaults(n) },
	"domain":    func(d *decoder, doc *document, n *yaml.Node) { doc.domains = d.domains(n) },
	"timezone": func(d *decoder, doc *document, n *yaml.Node) {
		name := d.setting(n)
		if _, err := timetext.Zone(name); err != nil {
			d.errorf(n, "%v", err)
		} else {
			doc.timezone = name
		}
	},
}

// maxDomains bounds the copies of each of a document's links.
const maxDomains = 100

// domains reads one host, or a list of them.
func (d *decoder) domains(node *yaml.Node) []string {
	var domains []string
	d.flatten(node, func(item *yaml.Node) {
		domain, err := rules.ParseDomain(d.setting(item))
		if err != nil {
			d.errorf(item, "%v", err)
			domain = "line-" + strconv.Itoa(item.Line) + ".invalid" // its links are still checked, apart from others
		}
		if domain == "" && !isScalar(node) {
			d.errorf(item, "a list of domains holds only host names; to answer on any host, leave domain out")
		}
		if len(domains) <= maxDomains && !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
	})
	if len(domains) == 0 || len(domains) > maxDomains {
		d.errorf(node, "domain lists from 1 to %d hosts; to answer on any host, leave it out", maxDomains)
		return []string{"line-" + strconv.Itoa(node.Line) + ".invalid"}
	}
	return domains
}

// defaults checks the settings once, and returns them to be read into each link.
func (d *decoder) defaults(node *yaml.Node) []pair {
	return slices.DeleteFunc(d.pairs(node, "a map of link settings"), func(p pair) bool {
		before := d.faults
		if key := linkKeys[p.name]; key != nil && key.Form == keys.Own {
			d.errorf(p.key, "%s belong to one link, so they cannot be a default", p.name)
		}
		readKeys(d, linkKeys, &rules.Spec{}, []pair{p})
		return d.faults > before
	})
}

func (r *reader) documents() {
	src := r.src
	r.d = newDecoder(len(src.data), func(at span, field, message string) {
		r.faulty[field] = true
		r.report(src, at, message)
	})
	input := bytes.NewReader(src.data)
	stream, err := yaml.NewLoader(input)
	// Each document is read while the next is parsed, unless it is too large to hold beside another.
	var reading sync.WaitGroup
	for err == nil {
		unparsed := input.Len()
		var root yaml.Node
		err = stream.Load(&root)
		reading.Wait()
		if err == nil && len(root.Content) > 0 {
			reading.Go(func() { r.document(root.Content[0]) })
		}
		if unparsed-input.Len() > textAtOnce {
			reading.Wait()
		}
	}
	if !errors.Is(err, io.EOF) {
		at, message := explainSyntax(src, err)
		r.report(src, at, message)
	}
}

func (r *reader) document(root *yaml.Node) {
	doc := document{domains: []string{""}}
	r.d.restart()
	pairs := slices.DeleteFunc(r.d.pairs(root, "a link file, with links: at the top,"),
		func(p pair) bool { return strings.HasPrefix(p.name, "x-") })
	keyOf := func(name string) int { return slices.IndexFunc(pairs, func(p pair) bool { return p.name == name }) }
	r.d.apps = nil
	if at := keyOf("apps"); at > 0 { // defaults may say app: true
		pairs[0], pairs[at] = pairs[at], pairs[0]
	}
	for _, p := range pairs {
		r.d.field(p.name, p.key, p.value, func() {
			if read := documentKeys[p.name]; read != nil {
				read(r.d, &doc, p.value)
			} else {
				r.d.unknownKey(p, slices.Sorted(maps.Keys(documentKeys)))
			}
		})
	}
	if r.d.apps != nil {
		r.associate(&doc, pairs[0].key)
	}
	r.blank = r.blank && !doc.saysSomething() && r.d.apps == nil
	if doc.notFound != nil {
		key := pairs[keyOf("not_found")].key
		r.link(&doc, pair{name: rules.NotFoundSlug, key: key, value: doc.notFound}, false)
	}
	var links, patterns []pair
	if doc.links != nil {
		links = r.d.pairs(doc.links, "a map from slugs to links")
	}
	if doc.patterns != nil {
		patterns = r.d.pairs(doc.patterns, "a map from patterns to links")
	}
	if !r.admitCopies(&doc, links) || !r.admitCopies(&doc, patterns) {
		return
	}
	for _, p := range links {
		if p.name == rules.NotFoundSlug {
			r.d.errorf(p.key, "the slug * is reserved; use the top-level key not_found")
		} else if !r.d.exhausted {
			r.link(&doc, p, false)
		}
	}
	for _, p := range patterns {
		if !r.d.exhausted && !r.limits.passed {
			r.link(&doc, p, true)
		}
	}
	r.adviseOnSize(root, &doc)
	if doc.tests != nil {
		r.d.flatten(doc.tests, func(node *yaml.Node) { r.topLevelTest(&doc, node) })
	}
}
