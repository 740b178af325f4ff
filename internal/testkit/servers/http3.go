//go:build unix

package servers

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
)

// HTTP3 is one connection of a client.
type HTTP3 struct {
	*quic.Conn
	client *http3.ClientConn
	host   string
}

// Visitor returns the settings of a client that trusts some roots, and keeps its session.
func Visitor(name string, roots *x509.CertPool) *tls.Config {
	return &tls.Config{ServerName: name, RootCAs: roots, ClientSessionCache: tls.NewLRUClientSessionCache(1)}
}

// DialHTTP3 connects. With a session to resume, it returns before the handshake has ended.
func DialHTTP3(t testing.TB, addr string, config *tls.Config) (*HTTP3, error) {
	config = config.Clone()
	config.NextProtos = []string{http3.NextProtoH3}
	conn, err := quic.DialAddrEarly(t.Context(), addr, config, &quic.Config{
		HandshakeIdleTimeout: 30 * time.Second, MaxIdleTimeout: 2 * time.Minute,
	})
	if err != nil {
		return nil, err
	}
	c := &HTTP3{conn, new(http3.Transport).NewClientConn(conn), config.ServerName}
	t.Cleanup(c.Close)
	return c, nil
}

// Close ends the connection.
func (c *HTTP3) Close() { _ = c.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "") }

// Do is the package's Do for a path. Whatever its method, a request without a body goes as early data if it can.
func (c *HTTP3) Do(method, path, body string, headers ...string) Response {
	request, err := newRequest(method, "https://"+c.host+path, body, headers)
	if err != nil {
		return Response{Body: err.Error()}
	}
	if body != "" {
		return readResponse(c.client.RoundTrip(request))
	}
	stream, err := c.client.OpenRequestStream(request.Context())
	if err != nil {
		return Response{Body: err.Error()}
	}
	request.Body = nil
	if err := errors.Join(
		stream.SetDeadline(time.Now().Add(time.Minute)),
		stream.SendRequestHeader(request),
	); err != nil {
		return Response{Body: err.Error()}
	}
	_ = stream.Close()
	return readResponse(stream.ReadResponse())
}

// DoOver is Do on a new connection with TLS, to an address other than the name's.
func DoOver(
	addr string,
	config *tls.Config,
	method, path, body string,
	headers ...string,
) (Response, tls.ConnectionState) {
	var state tls.ConnectionState
	request, err := newRequest(
		method,
		"https://"+addr+path,
		body,
		append([]string{"Host: " + config.ServerName}, headers...),
	)
	if err != nil {
		return Response{Body: err.Error()}, state
	}
	response, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(
		request,
	)
	if err == nil {
		state = *response.TLS
	}
	return readResponse(response, err), state
}
