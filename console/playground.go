// Package console is the pages for people. A Console serves them at an origin, where those who sign in
// make, change and measure links. A Playground serves them read only, for turnout play.
// The pages only draw: every answer comes from the real evaluator, and every write is the origin's.
package console

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/rules"
)

// listedFaults is how many of a huge file's faults the page gets.
const listedFaults = 20

// Playground follows the links of some files, or of an origin.
type Playground struct {
	// Traffic, unless nil, has the real clicks. Set it before calling Handler.
	Traffic Traffic

	compiler *rules.Compiler
	origin   *client.Client // nil for files
	current  atomic.Pointer[snapshot]
	stop     func(context.Context)
}

// snapshot is the links as they last loaded, and what is wrong with their source now.
type snapshot struct {
	*catalog `json:"-"`

	// Revision changes with each snapshot. It is a time, so that an open page notices a restart.
	Revision int64 `json:"revision,string"`
	// Paths has the files and folders as they were given, or else names the origin.
	Paths []string `json:"paths"`
	// Trouble is the heading of Faults.
	Trouble    string   `json:"trouble,omitempty"`
	Faults     []string `json:"faults"`
	MoreFaults int      `json:"moreFaults"`
}

// Close stops following the links.
func (p *Playground) Close(ctx context.Context) { p.stop(ctx) }

// publish shows the page a new snapshot.
func (p *Playground) publish(links *catalog, paths []string, trouble string, faults []string) {
	next := &snapshot{catalog: links, Revision: time.Now().UnixNano(), Paths: paths, Faults: []string{}}
	if len(faults) > 0 {
		next.Trouble = trouble
		next.Faults = faults[:min(len(faults), listedFaults)]
		next.MoreFaults = len(faults) - len(next.Faults)
	}
	p.current.Store(next)
}

// Handler serves the pages and what they ask for.
func (p *Playground) Handler() http.Handler {
	mux := reads(p.compiler, func(*http.Request) source { return p })
	mux.Handle("GET /", files())
	return guard(onlyLoopback(mux), "/")
}

func (p *Playground) state(context.Context) (pageState, error) {
	s := p.current.Load()
	return pageState{snapshot: s, HasTraffic: p.Traffic != nil, HasHistory: p.origin != nil, Domains: s.domains}, nil
}

func (p *Playground) list(_ context.Context, query listQuery) (listing, error) {
	return p.current.Load().list(query), nil
}

func (p *Playground) open(_ context.Context, name string) (linkPage, error) {
	found, _, err := p.current.Load().find(name)
	if err != nil {
		return linkPage{}, api.Refusal(api.NotFound, "%v", err)
	}
	return found.page(true), nil
}

func (p *Playground) answer(_ context.Context, asked tried) (answer, error) {
	return p.try(asked.visit)
}

func (p *Playground) try(v visit) (answer, error) { return p.current.Load().try(p.compiler, v) }
