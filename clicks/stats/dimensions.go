package stats

import (
	"slices"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/debris"
)

// The breakdowns that are treated apart.
const (
	byTime    = "time"
	byLink    = "link"
	byVariant = "variant"
	byTag     = "tag"
)

var (
	// Usual is what is shown unless something else is asked for.
	Usual = []string{byTime, byLink, "rule", byVariant, "country", "device", "os", "language", "referrer", "campaign"}
	// UsualInHTML is the same for the page.
	UsualInHTML = []string{byTime, byVariant, byLink, "campaign", "source", "referrer", "country", "device"}
	// Breakdowns is all that clicks can be counted by.
	Breakdowns = append(slices.Clone(Usual),
		"source", "medium", "browser", "destination", "status", "pop", "quality", byTag, "domain", "in_app", "path")
)

// click is an event with what is worked out from it.
type click struct {
	*clicks.Event
	visitor uint64
	// The marks. Only ClickHouse has the last two.
	repeat, hosting, anonymous bool
}

// dimension gets one value of a click, in SQL and in Go alike.
type dimension struct {
	sql string
	of  func(*click) string
	// clean, if set, makes the value from what the SQL returns. It may give several texts one value.
	clean func(string) string
	// ignoresCase makes one value of those that differ only in letter case.
	ignoresCase bool
}

const (
	bareSlugSQL = "if(substring(slug, 1, 1) = '/', substring(slug, 2), slug)"
	linkSQL     = "if(`domain` = '', slug, concat(`domain`, '/', " + bareSlugSQL + "))"
	// tagsSQL is an array, since a click counts under each of its tags.
	tagsSQL = "if(empty(tags), [''], arrayDistinct(tags))"
)

// separator joins a variant to its link and rule, neither of which can hold it.
const separator = "\x00"

var dimensions = map[string]dimension{
	byLink: {sql: linkSQL, of: func(c *click) string { return rules.Label(c.Domain, c.Slug) }},
	"rule": {sql: "`rule`", of: func(c *click) string { return c.Rule }},
	byVariant: {
		sql: "if(`variant` = '', '', concat(" + linkSQL + ", '\\0', `rule`, '\\0', `variant`))",
		of: func(c *click) string {
			if c.Variant == "" {
				return ""
			}
			return rules.Label(c.Domain, c.Slug) + separator + c.Rule + separator + c.Variant
		},
	},
	byAnswer:      answerDimension,
	"country":     {sql: "country", of: func(c *click) string { return c.Country }},
	"device":      {sql: "device", of: func(c *click) string { return c.Device }},
	"os":          {sql: "os", of: func(c *click) string { return c.OS }},
	"browser":     {sql: "browser", of: func(c *click) string { return c.Browser }},
	"language":    {sql: "`language`", of: func(c *click) string { return c.Language }},
	"referrer":    {sql: siteSQL, of: func(c *click) string { return siteOf(c.Referrer) }},
	"campaign":    utmDimension("utm_campaign", func(c debris.Campaign) string { return c.Name }),
	"source":      utmDimension("utm_source", func(c debris.Campaign) string { return c.Source }),
	"medium":      utmDimension("utm_medium", func(c debris.Campaign) string { return c.Medium }),
	"destination": {sql: "`to`", of: func(c *click) string { return c.To }},
	"status":      {sql: "toString(`status`)", of: func(c *click) string { return strconv.Itoa(c.Status) }},
	"pop":         {sql: "pop", of: func(c *click) string { return c.POP }},
	"domain":      {sql: "`domain`", of: func(c *click) string { return c.Domain }},
	"in_app":      {sql: "in_app", of: func(c *click) string { return c.InApp }},
	"path":        {sql: "`path`", of: func(c *click) string { return c.Path }},
	"quality": {
		sql: "multiIf(bot = 1, 'bot', is_hosting = 1, 'hosting', is_repeat = 1, 'repeat'," +
			" is_anonymous = 1, 'anonymous', 'clean')",
		of: qualityOf,
	},
}

func qualityOf(c *click) string {
	switch {
	case c.Bot:
		return "bot"
	case c.hosting:
		return "hosting"
	case c.repeat:
		return "repeat"
	case c.anonymous:
		return "anonymous"
	}
	return "clean"
}

// sitePrefixes are the subdomains of a site's pages for phones, and of its redirectors for outgoing links.
var sitePrefixes = []string{"m.", "mobile.", "mbasic.", "touch.", "web.", "l.", "lm.", "out.", "away."}

// siteSQL is siteOf for ClickHouse.
var siteSQL = "if(substring(referrer, 1, position(referrer, '.')) IN (" + quoteAll(sitePrefixes) + ")" +
	" AND referrer LIKE '%.%.%', substring(referrer, position(referrer, '.') + 1, length(referrer)), referrer)"

func siteOf(host string) string {
	dot := strings.IndexByte(host, '.')
	if site := host[dot+1:]; slices.Contains(sitePrefixes, host[:dot+1]) && strings.Contains(site, ".") {
		return site
	}
	return host
}

// tagsOf returns each tag once, or "" for a click that has none.
func tagsOf(c *click) []string {
	switch len(c.Tags) {
	case 0:
		return []string{""}
	case 1:
		return c.Tags
	}
	return slices.Compact(slices.Sorted(slices.Values(c.Tags)))
}
