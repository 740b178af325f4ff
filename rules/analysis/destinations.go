package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/location"
)

// destinationMistakes finds destinations that work, but not as their author meant.
func destinationMistakes(link *rules.Link) (findings []finding) {
	p := link.Plan()
	for outcome := range p.Outcomes() {
		for i := range outcome.Choices {
			choice := &outcome.Choices[i]
			to := link.Destination(choice)
			message := cmp.Or(schemeMistake(to), pastingMistake(to))
			if message == "" && p.ForwardPath && !outcome.DropsRest && takesNoPath(to) {
				message = "forward_path adds the rest of the path to " + to + ", which breaks it; " +
					"send these visitors there by a rule with forward_path: false"
			}
			if message != "" {
				findings = append(findings, finding{audience.Field(p, outcome, choice), message})
			}
		}
	}
	return findings
}

// pastingMistake finds what comes along when a URL is copied from a page or a chat.
func pastingMistake(to string) string {
	last, _ := utf8.DecodeLastRuneInString(to)
	invisible := strings.IndexFunc(to, func(r rune) bool {
		return r != ' ' && unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Join_Control, r)
	})
	switch {
	case last == ' ':
		return "this destination ends in a space, which is sent as %20; remove it"
	case invisible >= 0 || unicode.Is(unicode.Join_Control, last):
		if invisible >= 0 {
			last, _ = utf8.DecodeRuneInString(to[invisible:])
		}
		return fmt.Sprintf("this destination holds the invisible character %U; remove it", last)
	case strings.Contains(to, "&amp;"):
		return "this destination holds &amp;, as if copied from HTML" + suggest.Mean(strings.ReplaceAll(to, "&amp;", "&"))
	}
	return ""
}

// addressSchemes are handled on any device, and name a person or a place.
var addressSchemes = []string{"mailto", "tel", "sms", "geo"}

// toolSchemes are meant for a desktop's own programs.
var toolSchemes = []string{"ftp", "ftps", "sftp", "ssh", "webcal", "magnet"}

var stores = []string{"apps.apple.com", "itunes.apple.com", "play.google.com", "apps.microsoft.com"}

// takesNoPath reports whether a destination is an address, or an app's page in a store.
func takesNoPath(to string) bool {
	scheme, rest, _ := strings.Cut(strings.ToLower(to), ":")
	host, path, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "/")
	return slices.Contains(addressSchemes, scheme) || scheme == "market" || slices.Contains(stores, host) && path != ""
}

// isAppURL reports whether a browser can open a destination only through an app.
func isAppURL(to string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(to), ":")
	return !location.TakesQuery(to) && !slices.Contains(addressSchemes, scheme) &&
		!slices.Contains(toolSchemes, scheme) &&
		schemeMistake(to) == ""
}

// appWithoutFallback warns if a visitor on a desktop is redirected to an app's URL.
func (c *checker) appWithoutFallback(link *rules.Link) []finding {
	if !slices.ContainsFunc(link.Destinations(), isAppURL) {
		return nil
	}
	path, ok := c.solver.PathTo(c.set.Table, link)
	if !ok {
		return nil
	}
	desktop := audience.Visitor{Given: map[string]string{"now": c.now.Format(time.RFC3339)}, Headers: map[string]string{
		"User-Agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0",
	}}
	test := c.solver.Space(audience.Subject{Plan: link.Plan()}).AskPinned(desktop, link, path)
	d, err := c.solver.Decide(c.set.Table, &test)
	if err != nil || d.Link != link || d.Location == "" || !isAppURL(d.To) {
		return nil
	}
	return []finding{{fieldOf(d), "a visitor who does not have the app, as on a desktop, is left on a blank tab; " +
		"put this URL under open, and a web page as a fallback under to"}}
}
