package console

import (
	"context"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/history"
	"github.com/turnout-edge/turnout/rules"
)

const listedRevisions = 20

// linkHistory leaves the stored versions out, since they hold password hashes.
type linkHistory struct {
	Revisions []revision `json:"revisions"`
	More      bool       `json:"more"`
}

type revision struct {
	Number  int64     `json:"number"`
	Time    time.Time `json:"time"`
	Author  string    `json:"author"`
	Message string    `json:"message"`
	Change  string    `json:"change"`
	// Effect says who the revision sent somewhere else.
	Effect string `json:"effect"`
	// Links is how many it changed in all, and CanUndo whether a revert would take it.
	Links   int  `json:"links"`
	CanUndo bool `json:"canUndo"`
}

// history returns the newest revisions of a link, which may since have been deleted.
func (p *Playground) history(ctx context.Context, name string) (linkHistory, error) {
	candidates := history.Candidates(name)
	if found, _ := p.current.Load().named(name); found != nil {
		candidates = []api.ID{idOf(found.link)}
	}
	if p.origin == nil {
		return linkHistory{}, api.Refusal(api.NotFound, "links from files have no history here")
	}
	return readHistory(ctx, p.origin, p.compiler, candidates)
}

func readHistory(
	ctx context.Context, from history.Source, compiler *rules.Compiler, candidates []api.ID,
) (linkHistory, error) {
	log, err := history.Reader{Origin: from, Compiler: compiler, Limit: listedRevisions}.Of(ctx, candidates)
	if err != nil {
		return linkHistory{}, err
	}
	h := linkHistory{More: log.More}
	for _, r := range log.Revisions {
		h.Revisions = append(h.Revisions, revision{
			Number: r.Revision.Revision, Time: r.Time, Author: r.Author, Message: r.Message,
			Change: changeOf(r), Effect: effectOf(r, log.Link.String()),
			Links: r.Added + r.Changed + r.Deleted, CanUndo: r.Effect != nil,
		})
	}
	return h, nil
}

func changeOf(r history.Revision) string {
	switch {
	case r.Kind == api.KindBlock || r.Kind == api.KindUnblock:
		return string(r.Kind) + "ed"
	case len(r.Changes) == 0:
		return string(r.Kind)
	case r.Changes[0].Before == nil:
		return "added"
	case r.Changes[0].After == nil:
		return "deleted"
	case r.Kind == api.KindRevert:
		return "reverted"
	}
	return "changed"
}

func effectOf(r history.Revision, link string) string {
	if r.Effect == nil {
		return r.Unknown
	}
	var text strings.Builder
	_ = r.Effect.WriteWithoutCommands(&text) // a Builder never fails
	lines := strings.Split(strings.TrimSpace(strings.TrimPrefix(text.String(), link+"\n")), "\n")
	if !r.Effect.Equal() {
		lines = lines[:len(lines)-1] // the last line only counts the others
	}
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.Join(lines, "\n")
}
