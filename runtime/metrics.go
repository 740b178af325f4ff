package runtime

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/runtime/internal/socket"
)

// metrics has its series made in advance: looking labels up costs more than a
// request's rules do. No label takes a value that a visitor chooses.
type metrics struct {
	durations      [origin.Origin + 1]prometheus.Observer
	statuses       [600]prometheus.Counter
	failed, panics prometheus.Counter
}

func newMetrics(host *Host) *metrics {
	with := promauto.With(host.Metrics)
	m := &metrics{
		failed: with.NewCounter(prometheus.CounterOpts{
			Name: "turnout_rule_errors_total", Help: "Requests answered 503 because their link could not be evaluated here.",
		}),
		panics: with.NewCounter(prometheus.CounterOpts{Name: "turnout_panics_total", Help: "Requests that a panic ended."}),
	}
	durations := with.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "turnout_redirect_duration_seconds",
		Help:    "Time to answer a request, by the farthest tier that its lookup reached.",
		Buckets: []float64{10e-6, 50e-6, 250e-6, .001, .005, .01, .015, .025, .035, .05, .1, .25, 1},
	}, []string{"region", "cache_tier"})
	for tier := origin.Memory; tier <= origin.Origin; tier++ {
		m.durations[tier] = durations.WithLabelValues(host.POP, tier.String())
	}
	statuses := with.NewCounterVec(prometheus.CounterOpts{Name: "turnout_responses_total", Help: "Responses by status."},
		[]string{"status"})
	other := statuses.WithLabelValues("other")
	for status := range m.statuses {
		m.statuses[status] = other
		if refusals[status] != nil || status == http.StatusOK || isRedirect(status) {
			m.statuses[status] = statuses.WithLabelValues(strconv.Itoa(status))
		}
	}
	return m
}

func (m *metrics) observe(status int, tier origin.Tier, took time.Duration) {
	m.durations[min(tier, origin.Origin)].Observe(took.Seconds())
	m.count(status)
}

func (m *metrics) count(status int) { m.statuses[min(max(status, 0), len(m.statuses)-1)].Inc() }

func countConnections(host *Host, public *socket.Limit) {
	with := promauto.With(host.Metrics)
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "turnout_connections", Help: "Open connections on the public ports."},
		func() float64 { return float64(public.Open()) })
	with.NewCounterFunc(prometheus.CounterOpts{
		Name: "turnout_connections_refused_total", Help: "Connections closed at once, because of --max-connections.",
	}, func() float64 { return float64(public.Refused()) })
}

// clickCollector reads a queue's counts at one moment, so that they add up.
type clickCollector struct {
	queue                                 *clicks.Queue
	accepted, delivered, waiting, dropped *prometheus.Desc
}

func newClickCollector(sink string, queue *clicks.Queue) clickCollector {
	describe := func(name, help string) *prometheus.Desc {
		return prometheus.NewDesc("turnout_clicks_"+name, help, nil, prometheus.Labels{"sink": sink})
	}
	return clickCollector{
		queue:     queue,
		accepted:  describe("accepted_total", "Clicks offered to the sink: delivered + waiting + dropped."),
		delivered: describe("delivered_total", "Clicks that the sink has delivered."),
		waiting:   describe("waiting", "Clicks on their way."),
		dropped:   describe("dropped_total", "Clicks lost to a full queue or a failing sink."),
	}
}

func (c clickCollector) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(c, out) }

func (c clickCollector) Collect(out chan<- prometheus.Metric) {
	counts := c.queue.Counts()
	out <- prometheus.MustNewConstMetric(c.accepted, prometheus.CounterValue, float64(counts.Accepted))
	out <- prometheus.MustNewConstMetric(c.delivered, prometheus.CounterValue, float64(counts.Delivered))
	out <- prometheus.MustNewConstMetric(c.waiting, prometheus.GaugeValue, float64(counts.Waiting))
	out <- prometheus.MustNewConstMetric(c.dropped, prometheus.CounterValue, float64(counts.Dropped))
}

func isRedirect(status int) bool {
	return status >= 301 && status <= 303 || status == 307 || status == 308
}
