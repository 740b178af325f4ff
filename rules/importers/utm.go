package importers

import (
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/turnout-edge/turnout/rules/location"
)

var (
	utmHeading  = regexp.MustCompile(`^utm[^a-z]*([a-z].*)`)
	notInLetter = regexp.MustCompile(`[^a-z0-9]+`)
)

// utmName returns utm_source for the headings "utm_source", "UTM Source" and "utmSource", and "" for any other kind.
func utmName(cell string) string {
	found := utmHeading.FindStringSubmatch(strings.ToLower(cell))
	if found == nil {
		return ""
	}
	return "utm_" + strings.Trim(notInLetter.ReplaceAllString(found[1], "_"), "_")
}

// withCampaign adds a row's utm_* cells to its destination. A parameter that the destination has already stays.
func withCampaign(to string, names []string, r row) string {
	for i, name := range names {
		if name == "" || r.Cell(i) == "" || to == "" || !location.TakesQuery(to) {
			continue
		}
		base, fragment, hasFragment := strings.Cut(to, "#")
		_, query, hasQuery := strings.Cut(base, "?")
		switch {
		case strings.Contains("&"+query, "&"+name+"="):
			continue
		case !hasQuery:
			base += "?"
		case query != "" && !strings.HasSuffix(query, "&"):
			base += "&"
		}
		to = base + name + "=" + url.QueryEscape(norm.NFC.String(r.Cell(i))) // so that a campaign has one spelling
		if hasFragment {
			to += "#" + fragment
		}
	}
	return to
}
