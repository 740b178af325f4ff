package ingest

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	stored, rejected              prometheus.Counter
	repeat, hosting, anonymous    prometheus.Counter
	kafkaErrors, clickHouseErrors prometheus.Counter
	insertDuration                prometheus.Histogram
	lag                           *prometheus.GaugeVec
	inHand, newest                prometheus.Gauge
}

func newMetrics(registry prometheus.Registerer) *metrics {
	with := promauto.With(prometheus.WrapRegistererWithPrefix("turnout_ingest_", registry))
	marked := with.NewCounterVec(
		prometheus.CounterOpts{Name: "marked_total", Help: "Clicks stored with a mark against their quality."},
		[]string{"mark"})
	failures := with.NewCounterVec(
		prometheus.CounterOpts{Name: "errors_total", Help: "Failed calls, which are tried again."}, []string{"server"})
	return &metrics{
		stored: with.NewCounter(
			prometheus.CounterOpts{Name: "clicks_total", Help: "Clicks stored in ClickHouse, with those that came twice."},
		),
		rejected: with.NewCounter(
			prometheus.CounterOpts{Name: "rejected_total", Help: "Records set aside because they are no clicks."},
		),
		repeat: marked.WithLabelValues(
			"repeat",
		),
		hosting:          marked.WithLabelValues("hosting"),
		anonymous:        marked.WithLabelValues("anonymous"),
		kafkaErrors:      failures.WithLabelValues("kafka"),
		clickHouseErrors: failures.WithLabelValues("clickhouse"),
		insertDuration: with.NewHistogram(
			prometheus.HistogramOpts{Name: "insert_duration_seconds", Help: "Time of an attempt to store a batch."},
		),
		lag: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "lag_records",
			Help: "Records still to read as of the last fetch, for each partition that this ingester has.",
		}, []string{"partition"}),
		inHand: with.NewGauge(
			prometheus.GaugeOpts{Name: "batch_records", Help: "Records that have been read and are being stored."},
		),
		newest: with.NewGauge(
			prometheus.GaugeOpts{
				Name: "last_click_timestamp_seconds",
				Help: "Time of the newest click in the last batch stored.",
			},
		),
	}
}

func (m *metrics) count(b batch) {
	for _, click := range b.clicks {
		if click.Repeat {
			m.repeat.Inc()
		}
		if click.Hosting {
			m.hosting.Inc()
		}
		if click.Anonymous {
			m.anonymous.Inc()
		}
	}
	if len(b.clicks) > 0 {
		m.newest.Set(float64(b.clicks[len(b.clicks)-1].Time.Unix()))
	}
	m.rejected.Add(float64(len(b.rejected)))
	m.stored.Add(float64(len(b.clicks)))
}
