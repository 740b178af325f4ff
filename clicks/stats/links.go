package stats

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/rules"
)

// LinkNames returns the names for a Query of a link as a person writes it.
func LinkNames(written string) []string { return spellings(linkLabel(written)) }

// spellings adds the other ways in which clicks may have stored a label. Its first
// segment may be a host, or a part of the slug.
func spellings(label string) []string {
	labels := []string{label}
	isGlob := strings.Contains(label, "*") && !strings.Contains(label, "{")
	if label != "/" && !isGlob {
		labels = append(labels, "/"+label) // a pattern keeps its first slash
	}
	if host, slug, ok := strings.Cut(label, "/"); ok && strings.Contains(host, ".") {
		labels = append(labels, rules.CanonicalHost(host)+"/"+slug)
	}
	for _, label := range labels {
		labels = append(labels, norm.NFC.String(label))
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// linkLabel also takes a link as it is seen in a browser: /slug, or a whole URL.
func linkLabel(written string) string {
	if query := strings.Index(written, "?"); query >= 0 && !strings.Contains(written[:query], "{") {
		written = written[:query] // in a pattern, ? is a part of an expression
	}
	if _, rest, isURL := strings.Cut(written, "://"); isURL {
		host, slug, _ := strings.Cut(rest, "/")
		if decoded, err := url.PathUnescape(slug); err == nil {
			slug = decoded
		}
		return rules.Label(rules.CanonicalHost(host), slug)
	}
	if written == "/" {
		return written
	}
	return strings.TrimPrefix(written, "/")
}

// linkFilter holds the links of a Query.
type linkFilter struct {
	// names has every link as written, and globs those in which * stands for any text.
	names []string
	globs map[string]*regexp.Regexp
}

// notFoundName is * or HOST/*, which name a not_found link.
var notFoundName = regexp.MustCompile(`^([^/*]*\.[^/*]*/|localhost/)?\*$`)

func newLinkFilter(names []string) *linkFilter {
	f := &linkFilter{names: names, globs: map[string]*regexp.Regexp{}}
	for _, name := range names {
		if strings.Contains(name, "*") && !notFoundName.MatchString(name) {
			expression := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD")), `\*`, ".*")
			f.globs[name] = regexp.MustCompile("(?s)^" + expression + "$")
		}
	}
	return f
}

// noteLink is told of a link that exists. If a glob is that link's very name, it is no glob any more.
func (f *linkFilter) noteLink(domain, slug string) {
	if len(f.globs) > 0 && strings.Contains(slug, "*") {
		delete(f.globs, slug)
		delete(f.globs, rules.Label(domain, slug))
	}
}

// mayNameHost keeps spring* and spring/* from taking every link of a host whose name starts so.
func mayNameHost(glob string) bool {
	_, slug, found := strings.Cut(glob, "/")
	return found && slug != "*"
}

func (f *linkFilter) matches(domain, slug string) bool {
	if len(f.names) == 0 || slices.Contains(f.names, slug) {
		return true
	}
	label := rules.Label(domain, slug)
	for name, glob := range f.globs {
		if glob.MatchString(strings.TrimPrefix(slug, "/")) || mayNameHost(name) && glob.MatchString(label) {
			return true
		}
	}
	return slices.Contains(f.names, label)
}

// slugs returns every slug that one of the names, as written, may mean.
func (f *linkFilter) slugs() []string {
	slugs := slices.Clone(f.names)
	for _, name := range f.names {
		if _, slug, found := strings.Cut(name, "/"); found {
			slugs = append(slugs, slug, "/"+slug)
		}
	}
	return slugs
}

// namesSQL is the condition that a click's link is one of the names as written.
func (f *linkFilter) namesSQL() string {
	// The second condition is the real filter. The first lets ClickHouse skip rows by the table's sort order.
	list := quoteAll(f.names)
	return "(slug IN (" + quoteAll(f.slugs()) + ") AND (slug IN (" + list + ") OR " + linkSQL + " IN (" + list + ")))"
}

func (f *linkFilter) sql() string {
	conditions := []string{f.namesSQL()}
	toLike := strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`, "*", "%")
	for _, name := range slices.Sorted(maps.Keys(f.globs)) {
		like := " LIKE " + clickhouse.Quote(toLike.Replace(name))
		conditions = append(conditions, bareSlugSQL+like)
		if mayNameHost(name) {
			conditions = append(conditions, linkSQL+like)
		}
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = clickhouse.Quote(text)
	}
	return strings.Join(quoted, ", ")
}
