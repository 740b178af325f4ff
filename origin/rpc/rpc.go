// Package rpc serves the origin's operations to POPs, over gRPC. The protocol is in origin.proto.
package rpc

import (
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"net/http"
	"time"

	"google.golang.org/protobuf/proto"

	"connectrpc.com/connect"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/pb"
	"github.com/turnout-edge/turnout/origin/internal/shared"
	"github.com/turnout-edge/turnout/origin/service"
)

const (
	// maxCallBytes has room for a batch of the longest keys, and for clicks that do not compress.
	maxCallBytes = 5 << 20
	callTimeout  = 30 * time.Second
	// keptBatchBytes holds the batches of about half a million links.
	keptBatchBytes = 32 << 20
)

type server struct {
	origin       *service.Service
	authenticate func(http.Header) (service.Caller, bool)
	calls        *prometheus.CounterVec
	batches      shared.Reads[*pb.Packed]
}

// Register adds the procedures to a mux. authenticate finds the caller in a call's metadata.
func Register(mux *http.ServeMux, s *service.Service, authenticate func(http.Header) (service.Caller, bool)) {
	calls := promauto.With(s.Metrics).NewCounterVec(
		prometheus.CounterOpts{Name: "turnout_origin_grpc_requests_total", Help: "Calls from POPs."},
		[]string{"method", "result"})
	srv := &server{origin: s, authenticate: authenticate, calls: calls}
	srv.batches.Room = keptBatchBytes
	mux.Handle(pb.GetLinkProcedure, unary(srv, pb.GetLinkProcedure, srv.getLink))
	mux.Handle(pb.ChangesProcedure, unary(srv, pb.ChangesProcedure, srv.changes))
	mux.Handle(pb.LoadProcedure, unary(srv, pb.LoadProcedure, srv.load, connect.WithCompressMinBytes(math.MaxInt32)))
	mux.Handle(pb.ReadSecretsProcedure, unary(srv, pb.ReadSecretsProcedure, srv.readSecrets))
	mux.Handle(pb.WriteSecretsProcedure, unary(srv, pb.WriteSecretsProcedure, srv.writeSecrets))
	mux.Handle(pb.DeleteSecretsProcedure, unary(srv, pb.DeleteSecretsProcedure, srv.deleteSecrets))
	mux.Handle(pb.TakeLeaseProcedure, unary(srv, pb.TakeLeaseProcedure, srv.takeLease))
	mux.Handle(pb.VisitProcedure, unary(srv, pb.VisitProcedure, srv.visit))
	mux.Handle(pb.StoreClicksProcedure, unary(srv, pb.StoreClicksProcedure, srv.storeClicks))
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

// load reads and compresses a batch once for all POPs. They cut the same feed into the same batches.
func (s *server) load(ctx context.Context, caller service.Caller, call *connect.Request[pb.Batch]) (*pb.Packed, error) {
	if err := caller.RequirePOP(); err != nil {
		return nil, err
	}
	request, err := proto.Marshal(call.Msg)
	if err != nil {
		return nil, err
	}
	name := sha256.Sum256(request)
	return s.batches.Get(ctx, string(name[:]), func(ctx context.Context) (*pb.Packed, int, error) {
		batch := call.Msg.Native()
		snapshots, err := s.origin.Load(ctx, caller, batch.Keys)
		if err != nil {
			return nil, 0, err
		}
		packed, err := pb.Pack(snapshots)
		// A small batch is cheap to read again.
		if len(snapshots) < origin.MaxBatch/10 || snapshots[0].Epoch != batch.Epoch || snapshots[0].AsOf < batch.Since {
			return packed, 0, err
		}
		return packed, len(packed.GetSnapshots()), err
	})
}

func unary[In, Out any](
	s *server,
	procedure string,
	answer func(context.Context, service.Caller, *connect.Request[In]) (*Out, error),
	options ...connect.HandlerOption,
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
	return connect.NewUnaryHandler(
		procedure,
		handle,
		connect.WithReadMaxBytes(
			maxCallBytes,
		),
		connect.WithCompressMinBytes(16<<10),
		connect.WithHandlerOptions(options...),
	)
}
