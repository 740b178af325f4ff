package stats

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/plan"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// Unused is the links that had no click.
type Unused struct {
	// Checked is how many links were looked for, among Total clicks from First to Last.
	Checked int          `json:"checked"`
	Total   int64        `json:"total"`
	First   time.Time    `json:"first,omitzero"`
	Last    time.Time    `json:"last,omitzero"`
	Links   []UnusedLink `json:"unused"`
}

// UnusedLink is a link and where it is written.
type UnusedLink struct {
	Link string `json:"link"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// ForUnused returns the request whose answer FindUnused needs. The links and tags choose among those of
// the link files, since older clicks may have other tags or none.
func (r Request) ForUnused() Request {
	return Request{Since: r.Since, Until: r.Until, Timezone: r.Timezone, IncludeBots: r.IncludeBots, By: []string{byLink}}
}

// Clicked is what FindUnused needs of that answer's JSON.
type Clicked struct {
	Total       int64
	First, Last time.Time
	By          map[string][]struct{ Value string }
}

// FindUnused returns those of a set's links that a query selects, and that were not clicked.
func FindUnused(set *linkfile.Set, q *Query, r Clicked) *Unused {
	clicked := map[string]bool{}
	for _, row := range r.By[byLink] {
		clicked[row.Value] = true
	}
	links := newLinkFilter(q.Links)
	for _, entry := range set.Entries {
		links.noteLink(entry.Link.Domain(), entry.Link.Slug())
	}
	u := &Unused{Total: r.Total, First: r.First.In(q.Zone), Last: r.Last.In(q.Zone), Links: []UnusedLink{}}
	for _, entry := range set.Entries {
		link := entry.Link
		if !recordsClicks(link) || !links.matches(link.Domain(), link.Slug()) ||
			len(q.Tags) > 0 && !q.hasTag(linkTags(link)) {
			continue
		}
		u.Checked++
		if !clicked[link.String()] {
			at := entry.Diagnose("", "")
			u.Links = append(u.Links, UnusedLink{link.String(), at.File, at.Line})
		}
	}
	return u
}

// recordsClicks is false for a link that can be in daily use and have no click, such as robots.txt.
func recordsClicks(link *rules.Link) bool {
	isFixedPage := func(o plan.Outcome) bool { return o.Body != 0 && o.Status == http.StatusOK }
	p := link.Plan()
	return !visitor.IsSiteFile(link.Slug()) && !isFixedPage(p.Default) && !slices.ContainsFunc(p.Rules, isFixedPage)
}

func linkTags(link *rules.Link) (tags []string) {
	if text := link.Plan().Tags; text != 0 {
		_ = json.Unmarshal([]byte(link.Destination(text.Plus(0))), &tags) // the compiler wrote it
	}
	return tags
}

// WriteText prints a line for each link, and what they were looked for in.
func (u *Unused) WriteText(w io.Writer) error {
	var out bytes.Buffer
	for _, link := range u.Links {
		fmt.Fprintf(&out, "%s:%d: %s\n", link.File, link.Line, escapeControls(link.Link))
	}
	fmt.Fprintf(&out, "%d of %s had none of the %s", len(u.Links), count(int64(u.Checked), "link"),
		count(u.Total, "click"))
	if u.Total > 0 {
		fmt.Fprintf(&out, " from %s to %s %s", u.First.Format(minute), u.Last.Format(minute), u.Last.Location())
	}
	out.WriteByte('\n')
	_, err := out.WriteTo(w)
	return err
}

// WriteJSON prints the same with every value exact.
func (u *Unused) WriteJSON(w io.Writer) error {
	text, err := marshal(u, "")
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

// WriteCSV prints a row for each link.
func (u *Unused) WriteCSV(w io.Writer) error {
	records := [][]string{{"link", "file", "line"}}
	for _, link := range u.Links {
		records = append(records, []string{inert(link.Link), inert(link.File), strconv.Itoa(link.Line)})
	}
	return csv.NewWriter(w).WriteAll(records)
}
