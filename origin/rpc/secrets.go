package rpc

import (
	"context"

	"connectrpc.com/connect"

	"github.com/turnout-edge/turnout/origin/internal/pb"
	"github.com/turnout-edge/turnout/origin/service"
)

func (s *server) readSecrets(
	ctx context.Context, caller service.Caller, call *connect.Request[pb.SecretPath],
) (*pb.Secrets, error) {
	secrets, err := s.origin.Secrets(caller).ReadSecrets(ctx, call.Msg.GetPath(), call.Msg.GetValues())
	return pb.FromSecrets(secrets, false), err
}

func (s *server) writeSecrets(
	ctx context.Context, caller service.Caller, call *connect.Request[pb.Secrets],
) (*pb.Done, error) {
	return &pb.Done{}, s.origin.Secrets(caller).WriteSecrets(ctx, call.Msg.Native(), call.Msg.GetReplace())
}

func (s *server) deleteSecrets(
	ctx context.Context, caller service.Caller, call *connect.Request[pb.SecretPath],
) (*pb.Done, error) {
	return &pb.Done{}, s.origin.Secrets(caller).DeleteSecrets(ctx, call.Msg.GetPath())
}

func (s *server) takeLease(
	ctx context.Context, caller service.Caller, call *connect.Request[pb.Lease],
) (*pb.Taken, error) {
	taken, err := s.origin.Secrets(caller).Lease(ctx, call.Msg.Native())
	return &pb.Taken{Taken: taken}, err
}
