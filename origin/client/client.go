// Package client talks to an origin: gRPC for a POP, and the HTTP API for commands.
package client

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"connectrpc.com/connect"

	"github.com/turnout-edge/turnout/internal/base/tlsfile"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/internal/pb"
	"github.com/turnout-edge/turnout/rules"
)

// Config says how to reach an origin.
type Config struct {
	URL, Token string
	// CA is a PEM file that replaces the system's certificates, or "".
	CA string
	// Silence is how long a call of the HTTP API waits for an origin that answers nothing.
	Silence time.Duration
	// Variables are those that a POP supplies, which it reports with each poll of the feed.
	Variables []string
}

// Client is safe for concurrent use.
type Client struct {
	base, token string
	abilities   string
	silence     time.Duration
	api, grpc   *http.Client
	getLink     *connect.Client[pb.Key, pb.Snapshot]
	changes     *connect.Client[pb.Poll, pb.Page]
	visit       *connect.Client[pb.Claim, pb.Taken]
}

var _ origin.Connection = (*Client)(nil)

// New returns a Client. It does not connect yet.
func New(config Config) (*Client, error) {
	u, err := url.Parse(config.URL)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil:
		return nil, errors.New(
			"--origin is a URL such as http://127.0.0.1:8090 or https://origin.example.com, without a password",
		)
	case config.Token == "":
		return nil, errors.New("the origin needs a token: give --token, TURNOUT_TOKEN or --token-file")
	case config.CA != "" && u.Scheme != "https":
		return nil, errors.New("--origin-ca needs an https:// origin")
	}
	roots, err := tlsfile.Roots(config.CA)
	if err != nil {
		return nil, fmt.Errorf("--origin-ca: %w", err)
	}
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, TLSHandshakeTimeout: 5 * time.Second,
		ExpectContinueTimeout: 5 * time.Second,
		DialContext:           (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
		// Pings find a connection that has died in silence, so that a new one is made.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 3 * time.Second, PingTimeout: 3 * time.Second},
	}
	forAPI := transport
	forGRPC := transport.Clone()
	forAPI.Proxy = http.ProxyFromEnvironment
	forGRPC.Protocols = &http.Protocols{}
	forGRPC.Protocols.SetHTTP2(true)
	forGRPC.Protocols.SetUnencryptedHTTP2(true)
	c := &Client{
		base: strings.TrimSuffix(config.URL, "/"), token: config.Token, silence: config.Silence,
		abilities: origin.Abilities{Format: rules.Format, Variables: config.Variables}.String(),
		api:       &http.Client{Transport: forAPI}, grpc: &http.Client{Transport: forGRPC},
	}
	c.getLink = procedure[pb.Key, pb.Snapshot](c, pb.GetLinkProcedure)
	c.changes = procedure[pb.Poll, pb.Page](c, pb.ChangesProcedure)
	c.visit = procedure[pb.Claim, pb.Taken](c, pb.VisitProcedure)
	return c, nil
}

// Close closes the connections.
func (c *Client) Close() {
	c.api.CloseIdleConnections()
	c.grpc.CloseIdleConnections()
}
