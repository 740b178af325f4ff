package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/rules"
)

const (
	originPoll = time.Second
	// replayedRevisions is how far behind the playground may be, and still read only what changed.
	replayedRevisions = 50
)

// fleet is a copy of an origin's links. It only ever reads from the origin.
type fleet struct {
	playground *Playground
	address    string
	revision   int64
	entries    map[api.ID]entry
	links      *catalog
	// partial is set if the token is limited to some domains.
	partial bool
}

// OpenOrigin reads an origin's links, and begins to follow them. The page shows address as their source.
func OpenOrigin(
	ctx context.Context, compiler *rules.Compiler, from *client.Client, address string,
) (*Playground, error) {
	p := &Playground{compiler: compiler, origin: from}
	f := &fleet{playground: p, address: address}
	if _, err := f.catchUp(ctx); err != nil {
		return nil, err
	}
	f.publish()
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		f.follow(ctx)
	}()
	p.stop = func(context.Context) {
		cancel()
		<-stopped
	}
	return p, nil
}

func (f *fleet) follow(ctx context.Context) {
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(originPoll):
		}
		changed, err := f.catchUp(ctx)
		switch {
		case err != nil && !failing:
			f.playground.publish(f.links, f.source(),
				"The origin cannot be read. Links are shown as they last loaded.", []string{err.Error()})
		case err == nil && (changed || failing):
			f.publish()
		}
		failing = err != nil
	}
}

func (f *fleet) source() []string {
	source := fmt.Sprintf("%s at revision %d", f.address, f.revision)
	if f.partial {
		source += ", in the token's domains only"
	}
	return []string{source}
}

func (f *fleet) publish() {
	var faults []string
	for i := range f.links.entries {
		if err := f.links.entries[i].unusable; err != nil {
			faults = append(faults, err.Error())
		}
	}
	f.playground.publish(f.links, f.source(), "Some links need another build of Turnout, and cannot be tried.", faults)
}

// catchUp brings the copy up to date. It asks for the revision first, so that a
// write which lands while it reads is read again the next time.
func (f *fleet) catchUp(ctx context.Context) (changed bool, err error) {
	head, err := f.playground.origin.Head(ctx)
	if err != nil || f.links != nil && head == f.revision {
		return false, err
	}
	if ids, known := f.changedLinks(ctx, head); known {
		err = f.readSome(ctx, ids)
	} else {
		err = f.readAll(ctx)
	}
	if err != nil {
		return false, err
	}
	f.revision = head
	f.links = newCatalog(slices.SortedFunc(maps.Values(f.entries), func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.link.Domain(), b.link.Domain()), cmp.Compare(a.link.Slug(), b.link.Slug()))
	}))
	f.links.partial = f.partial
	for _, e := range f.links.entries {
		f.entries[idOf(e.link)] = e // the catalog has its own copy of the link, so the first can be freed
	}
	return true, nil
}

// changedLinks returns the links that were written since the copy was made, if the history names them all.
func (f *fleet) changedLinks(ctx context.Context, head int64) (ids []api.ID, known bool) {
	if f.links == nil || head < f.revision {
		return nil, false
	}
	revisions, _, err := f.playground.origin.Revisions(ctx, nil, "", replayedRevisions)
	if err != nil {
		return nil, false // reading all of them reports the error
	}
	for _, revision := range revisions {
		if revision.Revision <= f.revision {
			return ids, true
		}
		if len(revision.Changes) != revision.Added+revision.Changed+revision.Deleted {
			return nil, false
		}
		for _, change := range revision.Changes {
			ids = append(ids, change.ID)
		}
	}
	return nil, false
}

func (f *fleet) readSome(ctx context.Context, ids []api.ID) error {
	for _, id := range ids {
		newest, _, err := f.playground.origin.Revisions(ctx, &id, "", 1)
		if err != nil {
			return err
		}
		if len(newest) == 0 || len(newest[0].Changes) == 0 {
			return f.readAll(ctx)
		}
		after := newest[0].Changes[0].After
		if after == nil {
			delete(f.entries, id)
			continue
		}
		e, err := compileEntry(f.playground.compiler, id, after.Link)
		if err != nil {
			return err
		}
		f.entries[id] = e
	}
	return nil
}

func (f *fleet) readAll(ctx context.Context) error {
	entries := make(map[api.ID]entry, len(f.entries))
	for link, err := range f.playground.origin.Links(ctx, url.Values{}) {
		if err == nil {
			entries[link.ID], err = compileEntry(f.playground.compiler, link.ID, link.Spec)
		}
		if err != nil {
			return err
		}
	}
	f.entries = entries
	return f.readScope(ctx)
}

// readScope asks for the links without a domain, which are refused to a token that is limited to domains.
func (f *fleet) readScope(ctx context.Context) error {
	f.partial = false
	for _, err := range f.playground.origin.Links(ctx, url.Values{"domain": {""}}) {
		if refused, ok := errors.AsType[*api.Error](err); ok && refused.Status == http.StatusForbidden {
			f.partial = true
			return nil
		}
		return err // the first answer tells
	}
	return nil
}
