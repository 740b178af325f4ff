package client

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"connectrpc.com/connect"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/internal/packed"
	"github.com/turnout-edge/turnout/origin/internal/pb"
)

// GetLink implements origin.Source.
func (c *Client) GetLink(ctx context.Context, key origin.Key) (origin.Snapshot, error) {
	snapshot, err := call(ctx, c.token, c.getLink, connect.NewRequest(pb.FromKey(key)))
	return snapshot.Native(), err
}

// Changes implements origin.Feed.
func (c *Client) Changes(ctx context.Context, poll origin.Poll) (origin.Page, error) {
	request := connect.NewRequest(pb.FromPoll(poll))
	request.Header().Set(pb.AbilitiesHeader, c.abilities)
	page, err := call(ctx, c.token, c.changes, request)
	return page.Native(), err
}

// Load implements origin.Loader.
func (c *Client) Load(ctx context.Context, batch origin.Batch) ([]origin.Snapshot, error) {
	packed, err := ask[pb.Packed](ctx, c, pb.LoadProcedure, pb.FromBatch(batch))
	if err != nil {
		return nil, err
	}
	return packed.Unpack()
}

// ReadSecrets implements origin.Secrets.
func (c *Client) ReadSecrets(ctx context.Context, path string, values bool) ([]origin.Secret, error) {
	secrets, err := ask[pb.Secrets](ctx, c, pb.ReadSecretsProcedure, &pb.SecretPath{Path: path, Values: values})
	return secrets.Native(), err
}

// WriteSecrets implements origin.Secrets.
func (c *Client) WriteSecrets(ctx context.Context, secrets []origin.Secret, replace bool) error {
	_, err := ask[pb.Done](ctx, c, pb.WriteSecretsProcedure, pb.FromSecrets(secrets, replace))
	return err
}

// DeleteSecrets implements origin.Secrets.
func (c *Client) DeleteSecrets(ctx context.Context, path string) error {
	_, err := ask[pb.Done](ctx, c, pb.DeleteSecretsProcedure, &pb.SecretPath{Path: path})
	return err
}

// Lease implements origin.Secrets.
func (c *Client) Lease(ctx context.Context, lease origin.Lease) (bool, error) {
	answer, err := ask[pb.Taken](ctx, c, pb.TakeLeaseProcedure, pb.FromLease(lease))
	return answer.GetTaken(), err
}

// HasVisits implements origin.Visits.
func (c *Client) HasVisits(ctx context.Context, domain, slug string) (bool, error) {
	answer, err := call(ctx, c.token, c.visit, connect.NewRequest(&pb.Claim{Domain: domain, Slug: slug}))
	return answer.GetTaken(), err
}

// SpendVisit implements origin.Visits.
func (c *Client) SpendVisit(ctx context.Context, domain, slug string) (bool, error) {
	answer, err := call(ctx, c.token, c.visit, connect.NewRequest(&pb.Claim{Domain: domain, Slug: slug, Spend: true}))
	return answer.GetTaken(), err
}

// StoreClicks implements origin.ClickSink. It goes the way of the HTTP API, which
// commands can take, and where clicks do not hold up the lookups that visitors wait for.
func (c *Client) StoreClicks(ctx context.Context, lines []byte) (rejected int, err error) {
	store := connect.NewClient[pb.Clicks, pb.Rejected](c.api, c.base+pb.StoreClicksProcedure)
	answer, err := call(ctx, c.token, store, connect.NewRequest(&pb.Clicks{Lines: packed.Compress(lines)}))
	return int(answer.GetLines()), err
}

// IsPrivate reports whether nobody on the network can read what is sent to the origin.
func (c *Client) IsPrivate() bool {
	u, _ := url.Parse(c.base) // New has checked it
	addr, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || addr.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

func procedure[In, Out any](c *Client, name string) *connect.Client[In, Out] {
	return connect.NewClient[In, Out](c.grpc, c.base+name, connect.WithGRPC())
}

// ask calls a procedure that is too rare to keep a client for.
func ask[Out, In any](ctx context.Context, c *Client, name string, message *In) (*Out, error) {
	return call(ctx, c.token, procedure[In, Out](c, name), connect.NewRequest(message))
}

func call[In, Out any](
	ctx context.Context,
	token string,
	procedure *connect.Client[In, Out],
	request *connect.Request[In],
) (*Out, error) {
	request.Header().Set("Authorization", "Bearer "+token)
	response, err := procedure.CallUnary(ctx, request)
	switch {
	case err == nil:
		return response.Msg, nil
	case connect.CodeOf(err) == connect.CodeUnauthenticated:
		return nil, fmt.Errorf("%w: its token is wrong", origin.ErrRefused)
	case connect.CodeOf(err) == connect.CodeUnimplemented:
		return nil, fmt.Errorf("%w: it is an older release; upgrade it", origin.ErrRefused)
	case connect.CodeOf(err) == connect.CodePermissionDenied:
		return nil, fmt.Errorf("%w: %w", origin.ErrRefused, err)
	}
	return nil, err
}
