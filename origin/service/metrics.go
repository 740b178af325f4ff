package service

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	requests, calls *prometheus.CounterVec
	redisFailures   prometheus.Counter
}

func newMetrics(registry prometheus.Registerer) *metrics {
	with := promauto.With(registry)
	return &metrics{
		requests: with.NewCounterVec(
			prometheus.CounterOpts{Name: "turnout_origin_http_requests_total", Help: "Requests to the HTTP API."},
			[]string{"route", "code"}),
		calls: with.NewCounterVec(
			prometheus.CounterOpts{Name: "turnout_origin_grpc_requests_total", Help: "Calls from POPs."},
			[]string{"method", "result"}),
		redisFailures: with.NewCounter(prometheus.CounterOpts{
			Name: "turnout_origin_redis_failures_total", Help: "Writes that did not reach a region's Redis.",
		}),
	}
}

func (m *metrics) instrument(route string, handler http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.requests.MustCurryWith(prometheus.Labels{"route": route}), handler)
}
