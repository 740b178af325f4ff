package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/turnout-edge/turnout/origin"
)

const (
	// keptPages take about 25 MB.
	keptPages = 32
	// pageReadTimeout bounds a read that goes on after its callers have given up.
	pageReadTimeout = 30 * time.Second
)

// sharedPages reads a page of the feed once for all the POPs that ask for it. After a large
// write they all want the same pages, and would leave no connection free for lookups.
type sharedPages struct {
	reads singleflight.Group
	mu    sync.Mutex
	kept  []keptPage // the oldest first
}

type keptPage struct {
	name string
	page origin.Page
}

type pageReader func(context.Context) (origin.Page, error)

// get returns a copy of the named page, which the caller may change.
func (p *sharedPages) get(ctx context.Context, name string, read pageReader) (origin.Page, error) {
	results := p.reads.DoChan(name, func() (any, error) {
		if page, found := p.find(name); found {
			return page, nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pageReadTimeout)
		defer cancel()
		page, err := read(ctx)
		if err == nil && page.Next != "" { // only full pages are worth their room
			p.keep(name, page)
		}
		return page, err
	})
	select {
	case <-ctx.Done():
		return origin.Page{}, ctx.Err()
	case result := <-results:
		page := result.Val.(origin.Page)
		page.Changes = slices.Clone(page.Changes)
		page.Domains = slices.Clone(page.Domains)
		page.Warm = slices.Clone(page.Warm)
		return page, result.Err
	}
}

func (p *sharedPages) find(name string) (origin.Page, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, kept := range p.kept {
		if kept.name == name {
			return kept.page, true
		}
	}
	return origin.Page{}, false
}

func (p *sharedPages) keep(name string, page origin.Page) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.kept) == keptPages {
		p.kept = slices.Delete(p.kept, 0, 1)
	}
	p.kept = append(p.kept, keptPage{name, page})
}
