package importers

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/sheet"
)

// meaning is what a column of a CSV file holds. Its text is the name by which Options.Columns gives it.
type meaning string

const (
	slugColumn        meaning = "slug"
	destinationColumn meaning = "destination"
	statusColumn      meaning = "status"
	matchingColumn    meaning = "matching"
	regexColumn       meaning = "regex"
	permanentColumn   meaning = "permanent"
	queryColumn       meaning = "query"
	domainColumn      meaning = "domain"
	aliasColumn       meaning = "aliases"
	titleColumn       meaning = "title"
	tagsColumn        meaning = "tags"
	archivedColumn    meaning = "archived"
	startsColumn      meaning = "starts"
	expiresColumn     meaning = "expires"
	passwordColumn    meaning = "password"
	disabledColumn    meaning = "disabled"
	enabledColumn     meaning = "enabled"
	ignoredColumn     meaning = "ignore"
)

// plainHeadings has the meanings that a heading alone decides. The surest heading is first.
var plainHeadings = map[meaning]string{
	regexColumn:     "regex isregex regexp regularexpression",
	permanentColumn: "permanent ispermanent",
	queryColumn:     "preservequeryparams preservequerystring preservequery forwardquery forwardparameters keepquery",
	domainColumn:    "domain domainname host hostname",
	aliasColumn:     "customlink customlinks custombitlink custombitlinks aliases",
	titleColumn:     "title description",
	tagsColumn:      "tags tag",
	archivedColumn:  "archived",
	startsColumn:    "starts startsat validsince validfrom startdate start",
	expiresColumn:   "expires expiresat expiry expiration expirationdate expirydate validuntil enddate end ends",
	passwordColumn:  "password passwordprotected protected",
	disabledColumn:  "disabled isdisabled inactive isinactive paused ispaused",
	enabledColumn:   "enabled active isenabled isactive published ispublished live islive online visible",
}

// Meanings returns the meanings that Options.Columns can give a column.
func Meanings() (names []string) {
	for _, m := range []meaning{slugColumn, destinationColumn, statusColumn, matchingColumn, ignoredColumn} {
		names = append(names, string(m))
	}
	for _, m := range slices.Sorted(maps.Keys(plainHeadings)) {
		names = append(names, string(m))
	}
	return names
}

// ranking lists headings, the surest first. Those in one string are equally sure.
type ranking []string

func (r ranking) has(heading string) bool {
	return slices.ContainsFunc(r, func(tier string) bool { return slices.Contains(strings.Fields(tier), heading) })
}

var (
	slugHeadings      = ranking{"slug", "shortcode", "keyword", "backhalf", "slashtag"}
	shortLinkHeadings = ranking{"shortlink", "shorturl", "bitlink", "link"}
	sourceHeadings    = ranking{
		"source sourceurl sourcepath src from fromurl frompath redirectfrom origin " +
			"old oldurl oldpath oldlink oldpage oldaddress requestpath",
		"path", "key", "alias", "code",
	}
	destinationHeadings = ranking{
		"destination destinationurl destinationpath dest longurl target targeturl targetpath " +
			"to tourl topath redirectto redirecttourl redirecttopath redirecturl new newurl newpath newlink newpage newaddress",
	}
	// eitherHeadings are the destination if no other column is, and else perhaps the source.
	eitherHeadings = ranking{"originalurl", "original", "url", "link"}

	// stateHeadings name a column whose every cell must be understood, or else its row is switched off.
	stateHeadings = ranking{"status state statuscode httpstatus httpstatuscode httpcode redirectstatus redirectcode"}
	// wordHeadings name one that is read if any of its cells is a known word.
	wordHeadings = ranking{
		"code type format kind mode action actiontype actioncode match matching matchtype comparison ignore " +
			"redirect redirecttype redirectstyle headercode responsecode http",
	}

	statisticHeadings = ranking{
		"clicks visits hits engagements created createdat datecreated creationdate timestamp",
	}
	// idleHeadings have no bearing on where a visitor goes. A link ignores letter case and a final slash anyway.
	idleHeadings = ranking{"id ip updatedat category ignorecase ignoreslash casesensitive"}
)

var (
	// deciding finds, among columns that are not read, those that may decide whom a row takes, or how it answers.
	deciding = regexp.MustCompile(`password|protect|private|expir|until|active|enabled|disabled|deleted|banned|blocked|` +
		`max(visits|clicks)|limit|^ttl|split|cloak|country|geo|language|locale|device|mobile|desktop|` +
		`^(os|ios|iphone|ipad|android)|condition|match|regex|wildcard|prefix|` +
		`query|param|method|role$|login|useragent|referr?er|cookie|header|rule|status|permanent|subpath|subdomain|suffix`)
	// ordering finds those that may decide which of two overlapping rows wins.
	ordering = regexp.MustCompile(`^(order|position|priority|rank|weight)$`)
)

// tool is a program whose export is known by its headings.
type tool struct {
	headings string
	// status is that of a row that gives none.
	status     int
	dropsQuery bool
	// paths says that a source is never a host, and that a destination may lack its first slash.
	paths bool
	// replaces says that a regular expression's destination takes the place of only the text that it matched.
	replaces bool
	// trimsSlashes says that sources are compared with the path without its first and last slash.
	trimsSlashes bool
	// exactFirst says that expressions and wildcards are tried only after all the other rows.
	exactFirst bool
	note       string
}

var tools = []tool{
	{ // Redirection
		headings: "source target regex code", status: http.StatusMovedPermanently, dropsQuery: true, paths: true,
		replaces: true,
	},
	{ // Rank Math
		headings: "source matching destination", status: http.StatusMovedPermanently, paths: true, replaces: true,
		trimsSlashes: true,
	},
	{ // Yoast
		headings: "origin target type format", status: http.StatusMovedPermanently, dropsQuery: true, paths: true,
		exactFirst: true,
	},
	{headings: "redirectfrom redirectto", status: http.StatusMovedPermanently},                 // Shopify
	{headings: "source destination preservequeryparams", status: http.StatusTemporaryRedirect}, // Vercel
	{
		headings: "shortcode", status: http.StatusFound,
		note: "Shlink's CSV holds no redirect rules or expiry, so none are imported; its JSON does: see the format shlink",
	},
	{
		headings: "shortlink", status: http.StatusFound,
		note: "Dub's CSV holds no targeting rules, expiry or passwords, so none are imported; add them by hand",
	},
}

func toolOf(headings []string) tool {
	for _, t := range tools {
		lacks := func(heading string) bool { return !slices.Contains(headings, heading) }
		if !slices.ContainsFunc(strings.Fields(t.headings), lacks) {
			return t
		}
	}
	return tool{}
}

func headingsOf(header row) []string {
	headings := make([]string, len(header.Cells))
	for i, cell := range header.Cells {
		headings[i] = sheet.Heading(cell)
	}
	return headings
}

// isHeader reports whether a row has all the named headings, and may name both a source and a destination.
func isHeader(r row, named []Column) bool {
	headings := headingsOf(r)
	var sources, destinations, either int
	for _, column := range named {
		at := slices.Index(headings, sheet.Heading(column.Heading))
		if at < 0 {
			return false
		}
		headings[at] = ""
		switch meaning(column.Meaning) { //nolint:exhaustive // a header needs only these two
		case slugColumn:
			sources++
		case destinationColumn:
			destinations++
		}
	}
	for _, heading := range headings {
		switch {
		case eitherHeadings.has(heading):
			either++
		case destinationHeadings.has(heading):
			destinations++
		case slugHeadings.has(heading) || shortLinkHeadings.has(heading) || sourceHeadings.has(heading):
			sources++
		}
	}
	return min(sources, 1)+min(destinations, 1)+either >= 2
}
