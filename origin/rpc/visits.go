package rpc

import (
	"context"

	"connectrpc.com/connect"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/packed"
	"github.com/turnout-edge/turnout/origin/internal/pb"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/store"
)

func (s *server) visit(ctx context.Context, caller service.Caller, call *connect.Request[pb.Claim]) (*pb.Taken, error) {
	id := store.ID{Domain: call.Msg.GetDomain(), Slug: call.Msg.GetSlug()}
	granted, err := s.origin.Visit(ctx, caller, id, call.Msg.GetSpend())
	return &pb.Taken{Taken: granted}, err
}

func (s *server) storeClicks(
	ctx context.Context, caller service.Caller, call *connect.Request[pb.Clicks],
) (*pb.Rejected, error) {
	lines, err := packed.DecompressUpTo(call.Msg.GetLines(), origin.MaxClickBytes)
	if err != nil {
		return nil, api.Refusal(api.BadRequest, "clicks are zstd of up to %d bytes: %v", origin.MaxClickBytes, err)
	}
	rejected, err := s.origin.StoreClicks(ctx, caller, lines)
	return &pb.Rejected{Lines: int64(rejected)}, err
}
