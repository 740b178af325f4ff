package linkfile

import (
	"errors"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules"
)

// link reads a link, and adds it on each of the document's domains.
func (r *reader) link(doc *document, written pair, isPattern bool) {
	clear(r.faulty)
	spec := r.d.link(written.key, written.value, doc.inherited)
	spec.Pattern = spec.Pattern || isPattern
	if r.d.exhausted {
		return
	}
	link, err := r.Compiler.Compile(doc.domains[0], written.name, spec)
	if err == nil && spec.MaxVisits != nil && len(doc.domains) > 1 {
		err = rules.Problems{{Field: "max_visits", Message: "each domain would get a link with a count of its own; " +
			"move this link to a document with one domain"}}
	}
	r.reportProblems(err)
	fieldPlaces := r.fieldPlaces()
	for i, domain := range doc.domains {
		entry := &Entry{Link: link, source: r.src, fieldPlaces: fieldPlaces}
		if i > 0 && link != nil {
			entry.Link = link.OnDomain(domain)
		}
		r.add(entry, domain, written, new(*spec))
	}
}

// add claims a link's names on a domain, and keeps its entry if it has compiled.
func (r *reader) add(entry *Entry, domain string, written pair, spec *rules.Spec) {
	link, slug, key := entry.Link, written.name, written.key
	if spec.Pattern {
		r.claimPattern(domain, slug, spanOf(key))
	} else if own, err := rules.ParseSlug(slug); err == nil {
		r.claim(domain, own, spanOf(key))
		r.claimAliases(domain, own, spec.Aliases)
	}
	if link == nil {
		return
	}
	r.checkOpensApp(link, spec)
	r.adviseOnValues(entry, spec)
	r.entries = append(r.entries, entry)
	for i, test := range spec.Tests {
		at := place{r.src, entry.span("tests[" + strconv.Itoa(i) + "]")}
		r.cases = append(r.cases, pendingCase{test: writtenTest{Test: test}, entry: entry, place: at})
	}
	r.keepSpec(entry, spec)
}

func pick(lists map[string]*rules.List, names []string) (picked map[string]*rules.List) {
	for _, name := range names {
		picked = overlay(picked, map[string]*rules.List{name: lists[name]})
	}
	return picked
}

func (r *reader) claimAliases(domain, own string, aliases []string) {
	seen := map[string]bool{own: true} // the compiler reports a link's clashes with itself
	for i, written := range aliases {
		if alias, err := rules.ParseSlug(written); err == nil && !seen[alias] {
			seen[alias] = true
			r.claim(domain, alias, r.d.locate(r.src, rules.Problem{Field: "aliases[" + strconv.Itoa(i) + "]"}))
		}
	}
}

func (r *reader) reportProblems(err error) {
	problems, _ := errors.AsType[rules.Problems](err)
	if len(problems) == 0 {
		return
	}
	// A misspelt key also leaves its rule or variant without something.
	incomplete := map[string]bool{}
	for field := range r.faulty {
		incomplete[field], incomplete[parentField(field)] = true, true
	}
	for _, problem := range problems {
		_, written := r.d.index()[problem.Field]
		if !incomplete[problem.Field] && !r.faulty[parentField(problem.Field)] &&
			(written || !incomplete[parentField(problem.Field)]) {
			r.report(r.src, r.d.locate(r.src, problem), problem.Message)
		}
	}
}

func (r *reader) fieldPlaces() []fieldPlace {
	var buffer [32]fieldPlace
	kept := buffer[:0]
	for _, m := range r.d.marks {
		path := r.d.markPaths[m.from:m.to]
		if !keepsPlaceOf(nocopy.String(path)) {
			continue
		}
		field := r.fields[string(path)]
		if field == nil {
			field = new(string(path))
			r.fields[*field] = field
		}
		kept = append(kept, fieldPlace{field, spanOf(firstKey(m.key))})
	}
	return slices.Clone(kept)
}

// firstKey returns what to underline for a node: for a block map, its first key.
func firstKey(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Style&yaml.FlowStyle == 0 {
		return node.Content[0]
	}
	return node
}
