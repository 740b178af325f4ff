package stats

import (
	"cmp"
	"strings"

	"github.com/turnout-edge/turnout/rules/debris"
	"github.com/turnout-edge/turnout/rules/location"
)

// insertable has the placeholders of a destination whose values a click holds.
var insertable = []struct {
	name string
	of   func(*click) string
}{
	{"country", func(c *click) string { return c.Country }},
	{"device", func(c *click) string { return c.Device }},
	{"os", func(c *click) string { return c.OS }},
	{"browser", func(c *click) string { return c.Browser }},
	{"language", func(c *click) string { return c.Language }},
	{"referrer", func(c *click) string { return c.Referrer }},
	{"in_app", func(c *click) string { return c.InApp }},
	{"pop", func(c *click) string { return c.POP }},
}

// utmDimension is the visitor's value of a parameter, or else the destination's.
//
// Its SQL returns = and the visitor's value. Or it returns ? and the parts of the destination's query that
// name the parameter, and then, after a # each, those of the insertable values that these use.
func utmDimension(name string, pick func(debris.Campaign) string) dimension {
	pairs := name + "_pairs"
	own := "concat('?', arrayStringConcat(arrayFilter(pair -> position(pair, '" + name + "=') > 0, " +
		"splitByChar('&', extract(`to`, '^[^?#]*[?]([^#]*)'))), '&') AS " + pairs
	for _, field := range insertable {
		own += ", '#', if(position(" + pairs + ", '${" + field.name + "') > 0, toString(`" + field.name + "`), '')"
	}
	return dimension{
		ignoresCase: true,
		sql:         "if(" + name + " != '', concat('=', " + name + "), " + own + "))",
		of: func(c *click) string {
			brought := pick(debris.Campaign{Source: c.UTMSource, Medium: c.UTMMedium, Name: c.UTMCampaign})
			if brought != "" {
				return debris.TrimValue(brought) // older clicks hold it with its punctuation
			}
			address, _, _ := strings.Cut(c.To, "#")
			_, query, _ := strings.Cut(address, "?")
			return fill(pick(debris.CampaignOf(query)), func(i int) string { return insertable[i].of(c) })
		},
		clean: func(text string) string {
			if brought, ok := strings.CutPrefix(text, "="); ok {
				return debris.TrimValue(brought)
			}
			parts := strings.SplitN(text[1:], "#", 1+len(insertable))
			return fill(pick(debris.CampaignOf(parts[0])), func(i int) string { return parts[1+i] })
		},
	}
}

// fill replaces a value's placeholders. One that a click does not hold becomes a *.
func fill(value string, insertableAt func(int) string) (filled string) {
	for strings.Contains(value, "${") {
		before, hole, rest := location.Cut(value)
		inserted := "*"
		for i, field := range insertable {
			if field.name == hole.Name {
				inserted = cmp.Or(insertableAt(i), hole.Fallback)
			}
		}
		if hole.Written == "$${" {
			inserted = "${"
		}
		filled += before + inserted
		value = rest
	}
	return filled + value
}
