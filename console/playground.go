// Package console serves a page on which authors try their links on any
// visitor. The page only draws: every answer comes from the real evaluator.
package console

import (
	"context"
	"sync/atomic"
	"time"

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
