// Package files serves the link files named on the command line, and puts edits
// to them live.
package files

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/turnout-edge/turnout/internal/base/watch"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/runtime"
)

// loggedFaults is how many of a broken edit's faults are logged.
const loggedFaults = 10

type plugin struct{ watcher *watch.Watcher }

// Plugin returns the plugin.
func Plugin() runtime.Plugin {
	p := &plugin{}
	return runtime.Plugin{Name: "files", Origin: p.open, Stop: p.stop}
}

func (p *plugin) open(_ context.Context, host *runtime.Host) (origin.Links, error) {
	if len(host.Paths) == 0 {
		return nil, nil //nolint:nilnil // not asked for
	}
	watcher := linkfile.Watch(host.Paths)
	links := &table{files: &linkfile.Reloader{Paths: host.Paths, Compiler: host.Compiler, Admit: host.Admit}}
	if err := links.load(linkfile.Reload{Watcher: watcher}); err != nil {
		return nil, err
	}
	logOpenFiles(watcher, host)
	debug.FreeOSMemory() // parsing takes many times the memory of the table
	host.Log.Info("loaded links", "links", links.Len())

	metrics := promauto.With(host.Metrics)
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "turnout_links", Help: "Links being served from files."},
		func() float64 { return float64(links.Len()) })
	reloads := metrics.NewCounter(
		prometheus.CounterOpts{Name: "turnout_reloads_total", Help: "Edits to link files that went live."},
	)
	failures := metrics.NewCounter(
		prometheus.CounterOpts{Name: "turnout_reload_failures_total", Help: "Edits to link files that were refused."},
	)
	current := metrics.NewGauge(
		prometheus.GaugeOpts{
			Name: "turnout_last_reload_successful",
			Help: "0 while the link files differ from what is served.",
		},
	)
	current.Set(1)

	p.watcher = watcher
	var signalled atomic.Bool
	host.OnReload(func() {
		signalled.Store(true)
		watcher.Poke()
	})
	watcher.StartPerFile(func() {
		defer debug.FreeOSMemory()
		how := linkfile.Reload{Everything: signalled.Swap(false), Watcher: watcher}
		err := links.load(how)
		logOpenFiles(watcher, host)
		if heldBack(watcher) && err == nil && !how.Everything || errors.Is(err, linkfile.ErrPostponed) {
			return
		}
		if err != nil {
			current.Set(0)
			if watcher.Failed(err) {
				failures.Inc()
				logRefusal(host, err)
			}
			return
		}
		current.Set(1)
		reloads.Inc()
		host.Log.Info("reloaded links", "links", links.Len())
	})
	return links, nil
}

// heldBack reports whether none of the changed files is finished.
func heldBack(watcher *watch.Watcher) bool {
	finished := func(name string) bool { return watcher.Status(name).Finished }
	return len(watcher.Changed()) > 0 && !slices.ContainsFunc(watcher.Changed(), finished)
}

func logOpenFiles(watcher *watch.Watcher, host *runtime.Host) {
	for _, name := range watcher.Changed() {
		if watcher.Status(name).Open {
			host.Log.Warn("a link file is open for writing, and goes live only once it is closed", "file", name)
		}
	}
}

func logRefusal(host *runtime.Host, err error) {
	const message = "reload failed; the last good links still serve"
	faults, ok := errors.AsType[linkfile.Errors](err)
	if !ok {
		host.Log.Error(message, "error", err)
	}
	for _, fault := range faults[:min(len(faults), loggedFaults)] {
		host.Log.Error(message, "at", fault.String(), "error", fault.Message, "faults", len(faults))
	}
}

func (p *plugin) stop(ctx context.Context) error {
	if p.watcher != nil {
		p.watcher.Stop(ctx)
	}
	return nil
}
