package apply

import (
	"fmt"
	"slices"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/linkwriter"
	"github.com/turnout-edge/turnout/rules/report"
)

// Overwrite says which marked links an apply may change all the same.
type Overwrite struct {
	All bool
	// Links has every link that the user's names may mean.
	Links []api.ID
}

func (o Overwrite) allows(id api.ID) bool { return o.All || slices.Contains(o.Links, id) }

// checkMarks refuses to undo what the API or a revert wrote, and prints it so that it can go into the files.
func (a *applying) checkMarks() error {
	var undone []api.Step
	for _, s := range a.planned.Steps {
		if s.Mark != nil && !a.Overwrite.allows(s.ID) {
			undone = append(undone, s)
		}
	}
	if undone == nil {
		return nil
	}
	var versions []linkwriter.Link
	for _, s := range undone {
		fmt.Fprintf(a.Out, "! %s %s\n", s.ID, s.Mark.Describe(s.Link != nil))
		if s.Link == nil {
			continue
		}
		version, err := withoutPassword(s)
		if err != nil {
			return err
		}
		versions = append(versions, version)
	}
	if versions != nil {
		fmt.Fprint(a.Out, "\n# To keep the changes, put these stored versions in your files.\n")
		if err := linkwriter.Write(a.Out, versions); err != nil {
			return err
		}
	}
	if len(versions) < len(undone) {
		fmt.Fprint(a.Out, "\n# To keep a deletion, take the link out of your files.\n")
	}
	return fmt.Errorf("nothing was stored: this would undo what the API or a revert did to %s; "+
		"make the files agree, or go ahead with --overwrite=%s, or with --overwrite for all",
		report.Count(len(undone), "link"), undone[0].ID)
}

// withoutPassword keeps the hash out of what is printed, which often lands in a public log.
func withoutPassword(s api.Step) (linkwriter.Link, error) {
	spec, err := linkfile.ParseLink(s.Link)
	if err != nil {
		return linkwriter.Link{}, fmt.Errorf("%s: %w", s.ID, err)
	}
	link := linkwriter.Link{Domain: s.Domain, Slug: s.Slug, Spec: spec}
	if spec.PasswordHash != "" {
		spec.PasswordHash = ""
		link.Comment = "It also has a password_hash, which turnout export shows."
	}
	return link, nil
}
