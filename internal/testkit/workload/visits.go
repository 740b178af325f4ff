//go:build linux

package workload

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"

	"golang.org/x/sync/errgroup"
)

// Ask sends one request on a connection, and returns the status of its answer.
func Ask(c net.Conn, request []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(lateLimit)); err != nil {
		return 0, err
	}
	if _, err := c.Write(request); err != nil {
		return 0, err
	}
	var answer []byte
	buffer := make([]byte, 2048)
	for {
		n, err := c.Read(buffer)
		answer = append(answer, buffer[:n]...)
		if status, whole := parse(answer); whole {
			return status, nil
		}
		if err != nil {
			return 0, err
		}
	}
}

// Visits is a run of visitors over HTTPS. Each connects, shakes hands, asks once and then hangs up.
type Visits struct {
	Port int
	// Requests has one for each visitor.
	Requests [][]byte
	AtOnce   int
	Curves   []tls.CurveID
	// Resume has the visitors bring a session ticket, once there is one. They accept tickets either way.
	Resume bool
	// HTTP3 has them come over QUIC, without early data.
	HTTP3 bool
}

// Handshake is what both sides agreed on.
type Handshake struct {
	Version, Cipher uint16
	Curve           tls.CurveID
	Resumed         bool
}

// VisitsResult is what a run of Visits saw.
type VisitsResult struct {
	Statuses   map[int]int
	Handshakes map[Handshake]int
	Tickets    int
}

// tickets is a tls.ClientSessionCache that counts what it is given.
type tickets struct {
	resume   bool
	latest   atomic.Pointer[tls.ClientSessionState]
	received atomic.Int64
}

func (t *tickets) Get(string) (*tls.ClientSessionState, bool) {
	session := t.latest.Load()
	return session, t.resume && session != nil
}

func (t *tickets) Put(_ string, session *tls.ClientSessionState) {
	t.latest.Store(session)
	t.received.Add(1)
}

// Run sends the visitors, and waits for the last.
func (v Visits) Run() (VisitsResult, error) {
	sessions := &tickets{resume: v.Resume}
	config := &tls.Config{
		ServerName:         "go.example.com",
		InsecureSkipVerify: true, //nolint:gosec // on loopback, and checking would only slow the load
		MinVersion:         tls.VersionTLS13,
		CurvePreferences:   v.Curves,
		NextProtos:         []string{"http/1.1"},
		ClientSessionCache: sessions,
	}
	result := VisitsResult{Statuses: map[int]int{}, Handshakes: map[Handshake]int{}}
	visit := visitOverTCP
	if v.HTTP3 {
		visit = visitOverQUIC
		config.NextProtos = []string{http3.NextProtoH3}
	}
	address := fmt.Sprint("127.0.0.1:", v.Port)
	var mu sync.Mutex
	var visitors errgroup.Group
	visitors.SetLimit(v.AtOnce)
	for _, request := range v.Requests {
		visitors.Go(func() error {
			status, state, err := visit(address, config, request)
			mu.Lock()
			defer mu.Unlock()
			result.Statuses[status]++
			result.Handshakes[Handshake{state.Version, state.CipherSuite, state.CurveID, state.DidResume}]++
			return err
		})
	}
	err := visitors.Wait()
	result.Tickets = int(sessions.received.Load())
	return result, err
}

func visitOverTCP(
	address string,
	config *tls.Config,
	request []byte,
) (status int, state tls.ConnectionState, err error) {
	dialer := &net.Dialer{Timeout: lateLimit, KeepAlive: -1}
	c, err := tls.DialWithDialer(dialer, "tcp", address, config) //nolint:noctx // it has a timeout
	if err != nil {
		return 0, state, err
	}
	defer c.Close()
	status, err = Ask(c, request)
	return status, c.ConnectionState(), err
}

func visitOverQUIC(address string, config *tls.Config, text []byte) (status int, state tls.ConnectionState, err error) {
	request, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(text)))
	if err != nil {
		return 0, state, err
	}
	request.URL.Scheme, request.URL.Host, request.RequestURI = "https", request.Host, ""
	ctx, cancel := context.WithTimeout(context.Background(), lateLimit)
	defer cancel()
	c, err := quic.DialAddr(ctx, address, config, nil)
	if err != nil {
		return 0, state, err
	}
	defer c.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "") //nolint:errcheck // it never fails
	response, err := new(http3.Transport).NewClientConn(c).RoundTrip(request.WithContext(ctx))
	if err != nil {
		return 0, state, err
	}
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, c.ConnectionState().TLS, errors.Join(err, response.Body.Close())
}
