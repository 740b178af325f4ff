package httpapi

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/rpc"
	"github.com/turnout-edge/turnout/origin/service"
)

const (
	requestTimeout = 30 * time.Second
	bulkTimeout    = 15 * time.Minute
	maxBulkBytes   = 2 << 30
)

// Handler answers on an origin's port.
type Handler struct {
	origin *service.Service
	mux    *http.ServeMux
}

// New returns the Handler of a service. A service has only one.
func New(origin *service.Service) *Handler {
	h := &Handler{origin: origin, mux: http.NewServeMux()}
	requests := promauto.With(origin.Metrics).NewCounterVec(
		prometheus.CounterOpts{Name: "turnout_origin_http_requests_total", Help: "Requests to the HTTP API."},
		[]string{"route", "code"})
	for _, route := range h.routes() {
		counter := requests.MustCurryWith(prometheus.Labels{"route": route.pattern})
		h.mux.Handle(route.pattern, promhttp.InstrumentHandlerCounter(counter, h.serve(route)))
	}
	h.mux.HandleFunc("GET /openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI)
	})
	rpc.Register(h.mux, origin, h.authenticate)
	return h
}

// rootSlug stands for the slug "/", which ServeMux takes for a trailing slash
// even when it is percent-encoded. No slug holds a control character.
const rootSlug = "\x00"

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.Replace(r.URL.EscapedPath(), "%2f", "%2F", 1)
	rest, found := strings.CutPrefix(path, "/v1/links/%2F")
	if found && (rest == "" || rest[0] == '/') {
		r.URL.Path = "/v1/links/" + rootSlug + rest
		r.URL.RawPath = ""
	}
	h.mux.ServeHTTP(w, r)
}

// Handle adds pages to the port. Call it before Serve.
func (h *Handler) Handle(pattern string, pages http.Handler) { h.mux.Handle(pattern, pages) }

type callerKey struct{}

// ServeAs answers a request to the API for a caller who is known by other means than its header.
func (h *Handler) ServeAs(w http.ResponseWriter, r *http.Request, caller service.Caller) {
	h.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
}

func (h *Handler) authenticate(header http.Header) (caller service.Caller, known bool) {
	scheme, secret, _ := strings.Cut(header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return caller, false
	}
	return h.origin.Authenticate(strings.TrimSpace(secret))
}

func (h *Handler) serve(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := h.call(route, w, r)
		if err == nil {
			return
		}
		refused := h.origin.Refusal(err)
		if refused.Status == api.Unavailable || refused.Status == api.TooOften {
			w.Header().Set("Retry-After", "1")
		}
		_ = respond(w, refused.Status, refused)
	}
}

// call holds a request to its route's limits, and hands it on.
func (h *Handler) call(route route, w http.ResponseWriter, r *http.Request) error {
	timeout := requestTimeout
	limit := int64(api.MaxLinkBytes)
	if route.bulk {
		timeout = bulkTimeout
		limit = maxBulkBytes
	}
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(timeout)) // a test's recorder has none
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	caller, known := r.Context().Value(callerKey{}).(service.Caller)
	if !known {
		caller, known = h.authenticate(r.Header)
	}
	if !known {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return api.Refusal(http.StatusUnauthorized, "the token is missing or wrong; send Authorization: Bearer TOKEN")
	}
	if err := caller.Require(route.needs); err != nil {
		return err
	}
	if r.ContentLength > limit {
		return unreadable(&http.MaxBytesError{Limit: limit})
	}
	query, err := parseQuery(r.URL.RawQuery, route)
	if err != nil {
		return err
	}
	if route.bulk {
		defer collectOften()()
	}
	return route.handle(w, &request{Request: r.WithContext(ctx), caller: caller, query: query})
}
