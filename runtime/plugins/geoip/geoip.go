// Package geoip brings the variables country, continent, subdivision and city,
// from the embedded database, from --geoip, or from --country-header.
package geoip

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/turnout-edge/turnout/internal/base/watch"
	"github.com/turnout-edge/turnout/rules/stdvars"
	"github.com/turnout-edge/turnout/rules/visitor/geo"
	"github.com/turnout-edge/turnout/runtime"
)

type plugin struct {
	places  stdvars.Places
	path    string
	built   prometheus.Gauge
	watcher *watch.Watcher
}

// Plugin returns the plugin.
func Plugin() runtime.Plugin {
	p := &plugin{}
	return runtime.Plugin{Name: "geoip", Provider: &p.places, Flags: p.flags, Start: p.start, Stop: p.stop}
}

func (p *plugin) flags(flags *flag.FlagSet) {
	flags.StringVar(&p.path, "geoip", "",
		"a MaxMind-format country or city database `FILE`, in place of the embedded one")
	flags.StringVar(&p.places.CountryHeader, "country-header", "",
		"the `HEADER` in which a trusted proxy sends the visitor's country, such as CF-IPCountry")
}

func (p *plugin) start(_ context.Context, host *runtime.Host) error {
	if p.places.CountryHeader != "" {
		host.ProxyHeader(p.places.CountryHeader)
	}
	metrics := promauto.With(host.Metrics)
	p.built = metrics.NewGauge(
		prometheus.GaugeOpts{
			Name: "turnout_geoip_build_timestamp_seconds",
			Help: "When the geo database in use was built.",
		},
	)
	failures := metrics.NewCounter(
		prometheus.CounterOpts{
			Name: "turnout_geoip_reload_failures_total",
			Help: "Replacements of the geo database that were refused.",
		},
	)
	embedded := metrics.NewGauge(
		prometheus.GaugeOpts{Name: "turnout_geoip_embedded", Help: "1 if the geo database in use is the built-in one."},
	)
	if p.path == "" {
		embedded.Set(1)
		p.built.Set(float64(geo.EmbeddedDate().Unix()))
		if host.Listen == "" {
			return nil
		}
		_, err := geo.Embedded() // unpacked now, so that the first visitor does not wait for it
		return err
	}
	watcher := watch.New(func() []string { return []string{p.path} })
	if err := p.load(); err != nil {
		return err
	}
	p.watcher = watcher
	host.OnReload(watcher.Poke)
	watcher.Start(func() {
		if err := p.load(); err != nil {
			if watcher.Failed(err) {
				failures.Inc()
				host.Log.Error("keeping the last good geo database", "error", err)
			}
			return
		}
		host.Log.Info("reloaded the geo database", "file", p.path)
	})
	return nil
}

// load reads the whole file: a mapped one would crash the process when overwritten.
func (p *plugin) load() error {
	data, err := os.ReadFile(p.path)
	if err != nil {
		return err
	}
	db, err := geo.Parse(data)
	if err == nil && !db.HasCities() && p.places.Lacks("city") == nil {
		err = errors.New("it has no cities, and links may rely on those of the database in use; restart to switch")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	p.places.Use(db)
	p.built.Set(float64(db.Built().Unix()))
	return nil
}

func (p *plugin) stop(ctx context.Context) error {
	if p.watcher != nil {
		p.watcher.Stop(ctx)
	}
	return nil
}
