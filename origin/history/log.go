package history

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules/report"
)

// Log is some revisions, newest first.
type Log struct {
	// Link is set if they are the revisions of one link.
	Link      *api.ID    `json:"link,omitempty"`
	Revisions []Revision `json:"revisions"`
	// Author is set if they are those of one token.
	Author string `json:"author,omitempty"`
	// More says that older revisions were left out.
	More bool `json:"more"`
}

// Revision is a revision and, in one link's log, its effect on visitors.
type Revision struct {
	api.Revision
	Effect *report.Diff `json:"effect,omitempty"`
	// Unknown says why there is no Effect.
	Unknown string `json:"effect_unknown,omitempty"`
}

// Write prints the log as Text or JSON.
func (l Log) Write(w io.Writer, format string) error {
	if format == report.JSON {
		return report.WriteJSON(w, l)
	}
	out := bufio.NewWriter(w)
	for i := range l.Revisions {
		if i > 0 {
			fmt.Fprintln(out)
		}
		for _, line := range l.lines(&l.Revisions[i]) {
			fmt.Fprintln(out, report.Visible(line))
		}
	}
	if len(l.Revisions) == 0 && l.Author != "" {
		fmt.Fprintf(out, "The origin keeps no such revision by %s.\n", report.Visible(l.Author))
	} else if len(l.Revisions) == 0 {
		fmt.Fprintln(out, "The origin keeps no revisions yet.")
	}
	if l.More {
		fmt.Fprintln(out, "\nThere are older revisions; --limit 0 shows them all.")
	}
	return out.Flush()
}

func (l Log) lines(r *Revision) []string {
	kind := string(r.Kind)
	if r.Reverts != 0 {
		kind += fmt.Sprint(" of ", r.Reverts)
	}
	lines := []string{
		fmt.Sprintf("revision %d  %s  %s  %s", r.Revision.Revision, r.Time.UTC().Format("2006-01-02 15:04:05 UTC"),
			r.Author, kind),
	}
	for line := range strings.Lines(r.Message) {
		lines = append(lines, strings.TrimRight("  | "+strings.ReplaceAll(line, "\t", " "), " \r\n"))
	}
	if l.Link == nil {
		lines = append(lines, fmt.Sprintf("  %d added, %d changed, %d deleted", r.Added, r.Changed, r.Deleted))
	}
	for _, change := range r.Changes {
		lines = append(lines, "  "+changeLine(change))
	}
	if others := r.Added + r.Changed + r.Deleted - len(r.Changes); others > 0 && l.Link == nil {
		line := fmt.Sprintf("  and %d more", others)
		if len(r.Changes) == 0 {
			line = "  " + report.Count(others, "erased link")
		}
		lines = append(lines, line)
	}
	switch {
	case r.Unknown != "":
		lines = append(lines, "    the effect on visitors is unknown, because "+r.Unknown)
	case r.Effect != nil && r.Effect.Equal():
		lines = append(lines, "    "+r.Effect.Summary())
	case r.Effect != nil:
		for _, line := range r.Effect.LinesWithoutCommands(l.Link.String()) {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

func changeLine(c api.Change) string {
	switch {
	case c.Before == nil:
		return fmt.Sprintf("+ %s", c.ID)
	case c.After == nil:
		return fmt.Sprintf("- %s", c.ID)
	case c.Before.Owner != c.After.Owner:
		return fmt.Sprintf("~ %s (from the owner %q to %q)", c.ID, c.Before.Owner, c.After.Owner)
	}
	return fmt.Sprintf("~ %s", c.ID)
}
