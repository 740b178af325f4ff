// Package rpc serves the origin's operations to POPs, over gRPC. The protocol is in origin.proto.
package rpc

import (
	"context"
	"errors"
	"net/http"
	"time"

	"connectrpc.com/connect"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/pb"
	"github.com/turnout-edge/turnout/origin/service"
)

const (
	maxCallBytes = 64 << 10
	callTimeout  = 30 * time.Second
)

type server struct {
	origin       *service.Service
	authenticate func(http.Header) (service.Caller, bool)
	calls        *prometheus.CounterVec
}

// Register adds the procedures to a mux. authenticate finds the caller in a call's metadata.
func Register(mux *http.ServeMux, s *service.Service, authenticate func(http.Header) (service.Caller, bool)) {
	calls := promauto.With(s.Metrics).NewCounterVec(
		prometheus.CounterOpts{Name: "turnout_origin_grpc_requests_total", Help: "Calls from POPs."},
		[]string{"method", "result"})
	srv := &server{origin: s, authenticate: authenticate, calls: calls}
	mux.Handle(pb.GetLinkProcedure, unary(srv, pb.GetLinkProcedure, srv.getLink))
	mux.Handle(pb.ChangesProcedure, unary(srv, pb.ChangesProcedure, srv.changes))
}

func (s *server) getLink(
	ctx context.Context,
	caller service.Caller,
	call *connect.Request[pb.Key],
) (*pb.Snapshot, error) {
	snapshot, err := s.origin.Lookup(ctx, caller, call.Msg.Native())
	return pb.FromSnapshot(snapshot), err
}

func (s *server) changes(ctx context.Context, caller service.Caller, call *connect.Request[pb.Poll]) (*pb.Page, error) {
	abilities := origin.ParseAbilities(call.Header().Get(pb.AbilitiesHeader))
	page, err := s.origin.Poll(ctx, caller, call.Msg.Native(), abilities)
	return pb.FromPage(page), err
}

func unary[In, Out any](
	s *server,
	procedure string,
	answer func(context.Context, service.Caller, *connect.Request[In]) (*Out, error),
) http.Handler {
	count := func(result string) { s.calls.WithLabelValues(procedure[len(pb.Service):], result).Inc() }
	handle := func(ctx context.Context, call *connect.Request[In]) (*connect.Response[Out], error) {
		caller, known := s.authenticate(call.Header())
		if !known {
			count("refused")
			return nil, connect.NewError(connect.CodeUnauthenticated, errors.New("the token is missing or wrong"))
		}
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		out, err := answer(ctx, caller, call)
		if err == nil {
			count("ok")
			return connect.NewResponse(out), nil
		}
		refused := s.origin.Refusal(err)
		if refused.Status == api.Forbidden {
			count("refused")
			return nil, connect.NewError(connect.CodePermissionDenied, refused)
		}
		count("failed")
		return nil, connect.NewError(connect.CodeUnavailable, refused)
	}
	return connect.NewUnaryHandler(procedure, handle,
		connect.WithReadMaxBytes(maxCallBytes), connect.WithCompressMinBytes(16<<10))
}
