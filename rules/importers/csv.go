package importers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/sheet"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/rules"
)

func readCSV(c *collection, src source) error {
	header, separator := src.findRow(func(r row) bool { return layoutOf(r).complete() })
	if header.Err != nil {
		return fmt.Errorf("%s: %w", header.at, header.Err)
	}
	if separator == 0 {
		return fmt.Errorf(
			"%s: no header in the first %d rows names both a short link and a destination; add one such as slug,url",
			src.name, sheet.HeadRows)
	}
	l := layoutOf(header)
	restrictions := c.noteUnread(header, l)
	c.noteSource(header, l)
	campaign := make([]string, len(header.Cells))
	for i, cell := range header.Cells {
		campaign[i] = utmName(cell)
	}
	for r := range c.rows(src, separator) {
		switch {
		case r.at.line < header.at.line && strings.Contains(r.Cell(l[destinationColumn]), "://"):
			c.reportLoss(r.at, "the row is left out: it stands above the header")
		case r.at.line <= header.at.line || slices.Equal(r.Cells, header.Cells): // joined pages repeat it
		case c.checkRow(r, len(header.Cells)):
			c.addRow(r, l, campaign)
			for _, i := range restrictions {
				if r.Cell(i) != "" {
					c.reportLoss(r.at, "%s is imported without its %q, which may have kept visitors out", rowAddress(r, l),
						header.Cell(i))
				}
			}
		}
	}
	return nil
}

// noteUnread tells the user which columns are not read. It returns those of them that may restrict
// who can follow a link.
func (c *collection) noteUnread(header row, l layout) (restrictions []int) {
	var names []string
	for _, i := range l.unread(header) {
		names = append(names, header.Cells[i])
		if restricting.MatchString(sheet.Heading(header.Cells[i])) {
			restrictions = append(restrictions, i)
		}
	}
	if names != nil {
		c.note(fmt.Sprintf("%s: these columns are not read: %q", header.at, names))
	}
	return restrictions
}

// noteSource guesses from the header which service wrote the file, and says what its export leaves out.
func (c *collection) noteSource(header row, l layout) {
	switch sheet.Heading(cmp.Or(header.Cell(l[slugColumn]), header.Cell(l[shortLinkColumn]))) {
	case "shortcode":
		c.note("Shlink's CSV holds no redirect rules or expiry, so none are imported; its JSON does: see the format shlink")
	case "shortlink":
		c.note("Dub's CSV holds no targeting rules, expiry or passwords, so none are imported; add them by hand")
	case "keyword", "bitlink", "link":
		if !l.has(statusColumn) {
			c.note("the file has no status column, so its links answer 302; for 301, add defaults: {status: 301}")
		}
	}
}

// addRow adds a link. campaign has the parameter that each column stands for, if any.
func (c *collection) addRow(r row, l layout, campaign []string) {
	cell := func(kind column) string { return r.Cell(l[kind]) }
	d := draft{address: rowAddress(r, l), at: r.at, spec: rules.Spec{
		To:    withCampaign(escapePlaceholders(cell(destinationColumn)), campaign, r),
		Title: cell(titleColumn), Tags: split(cell(tagsColumn), "|,"),
		Starts: timetext.YearFirst(cell(startsColumn)), Expires: timetext.YearFirst(cell(expiresColumn)),
	}}
	for _, alias := range split(cell(aliasColumn), "|, \n") {
		other := shortLink(alias)
		other.domain = cmp.Or(other.domain, d.domain)
		d.others = append(d.others, other)
	}
	if archived, known := parseYesNo(cell(archivedColumn)); archived || !known {
		d.spec.Tags = append(d.spec.Tags, archivedTag)
	}
	if set, known := parseYesNo(cell(passwordColumn)); set || !known {
		c.disable(&d, passwordReason)
	}
	for _, kind := range []column{disabledColumn, enabledColumn} {
		if value, known := parseYesNo(cell(kind)); !known {
			c.disable(&d, fmt.Sprintf("%q is neither true nor false", cell(kind)))
		} else if cell(kind) != "" && value == (kind == disabledColumn) {
			d.spec.Disabled = true
		}
	}
	if status, ok := wholeNumber(cell(statusColumn)); ok {
		d.spec.Status = status
	} else if !slices.Contains([]string{"", "active", "enabled", archivedTag}, strings.ToLower(cell(statusColumn))) {
		c.disable(&d, fmt.Sprintf("its status %q is not one such as 301 or 302", cell(statusColumn)))
	}
	c.add(d)
}

func rowAddress(r row, l layout) address {
	a := shortLink(r.Cell(l[shortLinkColumn]))
	if slug := r.Cell(l[slugColumn]); slug != "" {
		own := pathLink(slug)
		a.slug = own.slug
		if own.domain != "" || l.has(domainColumn) {
			a.domain = own.domain
		}
	}
	// Shlink writes its default domain as nothing, or as DEFAULT.
	if domain := r.Cell(l[domainColumn]); domain != "" && domain != "DEFAULT" {
		_, a.domain, _ = cutURL(domain)
	}
	return a
}
