package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/turnout-edge/turnout/rules/linkfile"
)

// Findings is the result of checking link files.
type Findings struct {
	Links    int                   `json:"links"`
	Errors   []linkfile.Diagnostic `json:"errors"`
	Warnings []linkfile.Diagnostic `json:"warnings"`
	// Online is nil unless the destinations were requested.
	Online *Online `json:"online,omitempty"`
}

// Online counts the distinct destinations by what became of them. The places that
// use the dead ones are among the Errors.
type Online struct {
	Alive     int `json:"alive"`
	Dead      int `json:"dead"`
	Unsure    int `json:"unsure"`
	Private   int `json:"skipped_private"`
	Templates int `json:"skipped_variable"`
	// Doubts has the places that use the unsure ones. They are not warnings, since they never fail a check.
	Doubts []linkfile.Diagnostic `json:"doubts"`
}

func (o *Online) write(w io.Writer, format string) {
	for _, d := range o.Doubts {
		d.Message = "unsure of " + d.Message
		if format == GitHub {
			annotate(w, "warning", d.Position, d.Message)
		} else {
			fmt.Fprintln(w, d.Error())
		}
	}
	fmt.Fprintf(w, "destinations: %d alive, %d dead, %d unsure", o.Alive, o.Dead, o.Unsure)
	if o.Templates > 0 {
		fmt.Fprintf(w, ", %d skipped for ${...}", o.Templates)
	}
	if o.Private > 0 {
		fmt.Fprintf(w, ", %d skipped as private (see --allow-private)", o.Private)
	}
	fmt.Fprintln(w)
}

// Write prints the findings in one of Text, JSON and GitHub.
func (f Findings) Write(w io.Writer, format string) error {
	if format == JSON {
		return WriteJSON(w, Findings{f.Links, orEmpty(f.Errors), orEmpty(f.Warnings), f.Online})
	}
	out := bufio.NewWriter(w)
	writeDiagnostics(out, format, "error", f.Errors)
	writeDiagnostics(out, format, "warning", f.Warnings)
	if f.Online != nil {
		f.Online.write(out, format)
	}
	switch {
	case len(f.Errors) > 0:
		fmt.Fprintln(out, Count(len(f.Errors), "error"))
	case len(f.Warnings) > 0:
		fmt.Fprintf(out, "%s, %s\n", Count(f.Links, "link"), Count(len(f.Warnings), "warning"))
	default:
		fmt.Fprintf(out, "ok: %s\n", Count(f.Links, "link"))
	}
	return out.Flush()
}

func writeDiagnostics(w io.Writer, format, level string, diagnostics []linkfile.Diagnostic) {
	for _, d := range diagnostics {
		if format == GitHub {
			annotate(w, level, d.Position, d.Message)
			continue
		}
		if level != "error" {
			d.Message = level + ": " + d.Message
		}
		fmt.Fprintln(w, d.Error())
	}
}
