package report

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/turnout-edge/turnout/rules/diff"
	"github.com/turnout-edge/turnout/rules/internal/audience"
)

// Diff is the result of comparing two sets of links.
type Diff struct {
	*diff.Result
	// Eval is the arguments that witnesses give turnout eval before their
	// request: the new links' paths, and any flags that shaped the result.
	Eval []string
}

// Write prints the result in one of Text, JSON and Markdown.
func (d Diff) Write(w io.Writer, format string) error {
	if format == JSON {
		return WriteJSON(w, d)
	}
	out := bufio.NewWriter(w)
	if format == Markdown {
		d.writeMarkdown(out)
	} else {
		d.writeText(out)
	}
	return out.Flush()
}

// MarshalJSON lets another report hold a Diff.
func (d Diff) MarshalJSON() ([]byte, error) {
	type differenceJSON struct {
		diff.Difference
		Command string `json:"command"`
	}
	differences := make([]differenceJSON, len(d.Differences))
	for i, difference := range d.Differences {
		differences[i] = differenceJSON{difference, d.command(difference.Witness)}
	}
	var text bytes.Buffer
	err := WriteJSON(&text, struct {
		Equal       bool             `json:"equal"`
		Differences []differenceJSON `json:"differences"`
		Unproven    []diff.Doubt     `json:"unproven"`
		Clicks      *diff.Clicks     `json:"clicks,omitempty"`
	}{d.Equal(), differences, orEmpty(d.Unproven), d.Clicks})
	return text.Bytes(), err
}

func (d Diff) writeText(out *bufio.Writer) {
	line := func(parts ...string) {
		_, _ = out.WriteString(Visible(strings.Join(parts, "")) + "\n") // Flush reports errors
	}
	for i := range d.Differences {
		difference := &d.Differences[i]
		if i == 0 || difference.Link != d.Differences[i-1].Link {
			line(difference.Link)
		}
		before, after := answers(difference)
		line("  ", difference.Who, ": was ", before, ", now ", after, remarks(difference))
		line("    ", d.command(difference.Witness))
	}
	for _, doubt := range d.Unproven {
		line(doubt.Link, ": cannot prove that it is the same")
		line("  ", doubt.Reason)
	}
	if !d.Equal() {
		line()
	}
	line(d.Summary())
	if d.Clicks != nil {
		line(clickSummary(d.Clicks))
		for _, link := range busiest(d.Clicks) {
			tally := d.Clicks.Links[link]
			line(fmt.Sprintf("  %s: %d of %d elsewhere, %d not judged", link, tally.Changed, tally.Total, tally.Unjudged))
		}
	}
}

func (d Diff) command(w diff.Witness) string {
	words := []string{"turnout", "eval"}
	for _, word := range append(slices.Clip(d.Eval), w.URL) {
		words = append(words, audience.Quote(word))
	}
	return strings.TrimSpace(strings.Join(append(words, audience.Flags(w.Test())), " "))
}

// answers shows destinations as authored, unless only the witness's Locations differ.
func answers(d *diff.Difference) (before, after string) {
	write := func(a diff.Answer) string {
		text := a.To
		if d.Before.To == d.After.To {
			text = a.Location
		}
		if a.To == "" || d.Before.To != "" && d.After.To != "" && d.Before.Status != d.After.Status {
			text = strconv.Itoa(a.Status) + " " + cmp.Or(text, http.StatusText(a.Status))
		}
		if a.Page != "" {
			text = strconv.Itoa(a.Status) + " " + a.Description
		}
		if a.Protected {
			text += " behind a password"
		}
		if a.MaxVisits > 0 {
			text += " for " + Count(a.MaxVisits, "visit")
		}
		return text
	}
	return write(d.Before), write(d.After)
}

func remarks(d *diff.Difference) (text string) {
	if d.Note != "" {
		text += " (" + d.Note + ")"
	}
	if d.Past {
		text += " (only in the past)"
	}
	return text
}

// Summary counts the differences and the doubts in one line.
func (d Diff) Summary() string {
	changed, doubted := map[string]bool{}, map[string]bool{}
	for i := range d.Differences {
		changed[d.Differences[i].Link] = true
	}
	for _, doubt := range d.Unproven {
		doubted[doubt.Link] = true
	}
	var parts []string
	if len(changed) > 0 {
		parts = append(parts, Count(len(d.Differences), "difference")+" in "+Count(len(changed), "link"))
	}
	if len(doubted) > 0 {
		parts = append(parts, Count(len(doubted), "link")+" not proved equal")
	}
	return cmp.Or(strings.Join(parts, "; "), "no differences: every request gets the same answer")
}

func clickSummary(c *diff.Clicks) string {
	text := fmt.Sprintf("%d of %s would have gone elsewhere; %d cannot be judged", c.Changed,
		Count(c.Total, "recorded click"), c.Unjudged)
	if c.Unknown > 0 {
		text += fmt.Sprintf(", %d of them because the old links lack their slug", c.Unknown)
	}
	if c.Skipped > 0 {
		text += fmt.Sprintf("; %s skipped", Count(c.Skipped, "unreadable line"))
	}
	return text
}

// busiest returns the links with the most clicks at stake.
func busiest(c *diff.Clicks) []string {
	links := slices.SortedFunc(maps.Keys(c.Links), func(a, b string) int {
		return cmp.Or(c.Links[b].Changed-c.Links[a].Changed, c.Links[b].Unjudged-c.Links[a].Unjudged, cmp.Compare(a, b))
	})
	return links[:min(len(links), 20)]
}

// Visible keeps an author's text from moving the cursor or turning a line round.
func Visible(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0x7f && (unicode.In(r, unicode.Bidi_Control, unicode.Cc, unicode.Zl, unicode.Zp)) || r < ' ' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// WriteWithoutCommands prints the result as Text, for links that are in no file
// that turnout eval could read.
func (d Diff) WriteWithoutCommands(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, line := range append(d.LinesWithoutCommands(""), d.Summary()) {
		fmt.Fprintln(out, Visible(line))
	}
	return out.Flush()
}

// LinesWithoutCommands puts each link's name above its differences, unless it is the heading already.
func (d Diff) LinesWithoutCommands(heading string) (lines []string) {
	add := func(link, line string) {
		if link != heading {
			heading = link
			lines = append(lines, link)
		}
		lines = append(lines, "  "+line)
	}
	for i := range d.Differences {
		difference := &d.Differences[i]
		before, after := answers(difference)
		add(difference.Link, difference.Who+": was "+before+", now "+after+remarks(difference))
	}
	for _, doubt := range d.Unproven {
		add(doubt.Link, "cannot prove that it is the same: "+doubt.Reason)
	}
	return lines
}
