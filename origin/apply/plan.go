package apply

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules/report"
)

const (
	// listedSteps keeps the plan of a bulk change readable.
	listedSteps = 200
	// namedEdits is how many links a warning names.
	namedEdits = 5
)

var marks = map[api.Action]string{api.Create: "+", api.Update: "~", api.Adopt: "~", api.Prune: "-"}

// step is what a write does to one link.
type step struct {
	id     api.ID
	action api.Action
	// from and to are the owners of a link that is adopted.
	from, to string
	// editedBy is the token whose edit through the API is lost, if one is.
	editedBy string
}

// plan is what a write changes.
type plan struct {
	steps []step
	// unchanged is nil if the write does not say how many links it leaves alone.
	unchanged *int
	// notes are printed just above the counts.
	notes []string
}

func (p *plan) count(action api.Action) (n int) {
	for _, s := range p.steps {
		if s.action == action {
			n++
		}
	}
	return n
}

// print ends with the counts, so that they are in sight however long the list is.
func (p *plan) print(out io.Writer) {
	listed := map[string]int{}
	for _, s := range p.steps {
		mark := marks[s.action]
		listed[mark]++
		switch {
		case listed[mark] == listedSteps+1:
			fmt.Fprintf(out, "%s ...\n", mark)
		case listed[mark] > listedSteps:
		case s.action == api.Adopt:
			fmt.Fprintf(out, "%s %s (adopted from %q)\n", mark, s.id, s.from)
		default:
			fmt.Fprintf(out, "%s %s\n", mark, s.id)
		}
	}
	for _, line := range slices.Concat(p.adoptions(), p.lostEdits(), p.notes) {
		fmt.Fprintln(out, line)
	}
	fmt.Fprintln(out, p.counts())
}

func (p *plan) counts() string {
	if len(p.steps) == 0 && p.unchanged == nil {
		return "No changes."
	}
	if len(p.steps) == 0 {
		return fmt.Sprintf("No changes: %s unchanged.", report.Count(*p.unchanged, "link"))
	}
	text := fmt.Sprintf("Plan: %d to create, %d to update, %d to delete", p.count(api.Create), p.count(api.Update),
		p.count(api.Prune))
	if adopted := p.count(api.Adopt); adopted > 0 {
		text += fmt.Sprintf(", %d to adopt", adopted)
	}
	if p.unchanged != nil {
		text += fmt.Sprintf(", %d unchanged", *p.unchanged)
	}
	return text + "."
}

func (p *plan) adoptions() (lines []string) {
	type move struct{ from, to string }
	counts := map[move]int{}
	for _, s := range p.steps {
		if s.action == api.Adopt {
			counts[move{s.from, s.to}]++
		}
	}
	byOwners := func(a, b move) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) }
	for _, m := range slices.SortedFunc(maps.Keys(counts), byOwners) {
		lines = append(lines,
			fmt.Sprintf("New owner: %s, from %q to %q.", report.Count(counts[m], "link"), m.from, m.to))
	}
	return lines
}

func (p *plan) lostEdits() []string {
	var named []string
	count := 0
	for _, s := range p.steps {
		if s.editedBy == "" {
			continue
		}
		count++
		if count <= namedEdits {
			named = append(named, fmt.Sprintf("%s (by %s)", s.id, s.editedBy))
		} else if count == namedEdits+1 {
			named = append(named, "...")
		}
	}
	if count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Warning: this overwrites or deletes %s last written by the API or a revert: %s",
		report.Count(count, "link"), strings.Join(named, ", "))}
}
