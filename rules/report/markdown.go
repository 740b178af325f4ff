package report

import (
	"fmt"
	"io"
	"strings"
)

// maxMarkdown keeps a report within the 65,536 characters of a GitHub comment.
const maxMarkdown = 50_000

func (d Diff) writeMarkdown(w io.Writer) {
	var b strings.Builder
	left := len(d.Differences) + len(d.Unproven)
	add := func(item string) {
		if b.Len()+len(item) <= maxMarkdown {
			b.WriteString(item)
			left--
		}
	}
	for i := 0; i < len(d.Unproven) && b.Len() < maxMarkdown/2; i++ {
		add(
			fmt.Sprintf("- %s: **cannot prove that it is the same**: %s\n", code(d.Unproven[i].Link),
				code(d.Unproven[i].Reason)),
		)
	}
	for i := range d.Differences {
		difference := &d.Differences[i]
		before, after := answers(difference)
		add(fmt.Sprintf(
			"- %s: %s%s\n  - was %s\n  - now %s\n  - try %s\n",
			code(
				difference.Link,
			),
			code(difference.Who),
			remarks(difference),
			code(before),
			code(after),
			code(d.command(difference.Witness)),
		))
	}
	fmt.Fprintf(w, "### Link changes\n\n**%s**\n", d.Summary())
	if d.Clicks != nil {
		fmt.Fprintf(w, "\n%s.\n", clickSummary(d.Clicks))
	}
	if b.Len() > 0 {
		fmt.Fprintf(w, "\n%s", &b)
	}
	if left > 0 {
		fmt.Fprintf(w, "\n%d more did not fit; `turnout diff` lists them all.\n", left)
	}
}

// code makes text a code span, in which no markup, mention or HTML has effect.
func code(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	text = Visible(text)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
