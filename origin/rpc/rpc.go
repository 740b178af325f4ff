package service

import (
	"context"
	"errors"
	"net/http"

	"connectrpc.com/connect"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/internal/pb"
)

const maxCallBytes = 64 << 10

// errLimited refuses gRPC to a limited token. A POP that saw only some domains
// would tell its region's Redis that the other links do not exist.
var errLimited = errors.New("the token is limited to some domains; a POP needs one that is not")

func (s *Service) getLinkHandler() http.Handler {
	return unary(s, pb.GetLinkProcedure, func(ctx context.Context, key *pb.Key, _ http.Header) (*pb.Snapshot, error) {
		snapshot, err := s.Store.GetLink(ctx, key.Native())
		return pb.FromSnapshot(snapshot), err
	})
}

func (s *Service) changesHandler() http.Handler {
	return unary(s, pb.ChangesProcedure, func(ctx context.Context, poll *pb.Poll, header http.Header) (*pb.Page, error) {
		page, err := s.changes(ctx, poll.Native(), header.Get(pb.AbilitiesHeader))
		return pb.FromPage(page), err
	})
}

// changes records how far a process has come, and answers its poll.
func (s *Service) changes(ctx context.Context, poll origin.Poll, abilities string) (origin.Page, error) {
	if err := s.Store.Report(ctx, poll, abilities); err != nil && ctx.Err() == nil {
		s.Log.Warn("a POP's cursor could not be recorded", "error", err) // it still gets its changes
	}
	if poll.Leaving {
		return origin.Page{}, nil
	}
	return s.Store.Changes(ctx, poll)
}

func unary[In, Out any](
	s *Service,
	procedure string,
	answer func(context.Context, *In, http.Header) (*Out, error),
) http.Handler {
	method := procedure[len(pb.Service):]
	return connect.NewUnaryHandler(
		procedure,
		func(ctx context.Context, request *connect.Request[In]) (*connect.Response[Out], error) {
			caller := s.authenticate(request.Header())
			if caller == nil {
				s.metrics.calls.WithLabelValues(method, "refused").Inc()
				return nil, connect.NewError(connect.CodeUnauthenticated, errors.New("the token is missing or wrong"))
			}
			if caller.Scope != nil {
				s.metrics.calls.WithLabelValues(method, "refused").Inc()
				return nil, connect.NewError(connect.CodePermissionDenied, errLimited)
			}
			ctx, cancel := context.WithTimeout(ctx, requestTimeout)
			defer cancel()
			out, err := answer(ctx, request.Msg, request.Header())
			if err != nil {
				s.metrics.calls.WithLabelValues(method, "failed").Inc()
				return nil, connect.NewError(connect.CodeUnavailable, s.unavailable(err))
			}
			s.metrics.calls.WithLabelValues(method, "ok").Inc()
			return connect.NewResponse(out), nil
		},
		connect.WithReadMaxBytes(maxCallBytes),
		connect.WithCompressMinBytes(16<<10),
	)
}
