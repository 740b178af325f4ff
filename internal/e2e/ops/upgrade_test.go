//go:build linux

package ops

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// visitor sends requests and never retries one, as net/http's client would.
type visitor struct {
	addr, connection string
	conn             net.Conn
	reader           *bufio.Reader
}

func (v *visitor) visit() (err error) {
	if v.conn == nil {
		if v.conn, err = net.DialTimeout("tcp", v.addr, time.Minute); err != nil {
			return err
		}
		v.reader = bufio.NewReader(v.conn)
	}
	_ = v.conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprintf(v.conn, "GET /docs HTTP/1.1\r\nHost: example.test\r\nConnection: %s\r\n\r\n", v.connection)
	response, err := http.ReadResponse(v.reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.Close {
		v.leave()
	}
	if response.Header.Get("Location") != destination {
		return fmt.Errorf("got %s", response.Status)
	}
	return nil
}

func (v *visitor) leave() {
	if v.conn != nil {
		v.conn.Close()
		v.conn = nil
	}
}

// load keeps visitors going until stop, which returns how many were answered.
// It lasts as long as the test, however slow the machine: each of the test's waits has a limit.
func load(t *testing.T, addr, connection string) (stop func() int) {
	const visitors = 16
	var stopped atomic.Bool
	var answered atomic.Int64
	var group sync.WaitGroup
	for range visitors {
		group.Go(func() {
			v := visitor{addr: addr, connection: connection}
			defer v.leave()
			for !stopped.Load() {
				if err := v.visit(); err != nil {
					t.Errorf("a request was lost: %v", err)
					return
				}
				answered.Add(1)
				time.Sleep(4 * time.Millisecond)
			}
		})
	}
	stop = func() int {
		stopped.Store(true)
		group.Wait()
		return int(answered.Load())
	}
	t.Cleanup(func() { stop() })
	return stop
}

// serveUnprivileged starts a POP that is not root, as the shipped unit does.
func serveUnprivileged(t *testing.T, addr string, args ...string) *servers.POP {
	t.Helper()
	admin := servers.Addr(t)
	args = append([]string{"serve", servers.WriteLinks(t, []byte(docsLink)), "--listen", addr, "--admin", admin}, args...)
	binary := servers.BuildTurnout(t)
	command := func() *exec.Cmd { return servers.UnprivilegedCommand(t, binary, args...) }
	ready := func() bool { return servers.Get("http://"+admin+"/readyz").Status == http.StatusOK }
	return &servers.POP{Turnout: &servers.Turnout{Process: servers.Run(t, command, ready), Admin: admin}}
}

// The steps are those of docs/deploy.md: stand in, restart, stand down.
func TestUpgradeLosesNoRequest(t *testing.T) {
	t.Parallel()
	for _, connection := range []string{"keep-alive", "close"} {
		t.Run(connection, func(t *testing.T) {
			t.Parallel()
			addr := servers.Addr(t)
			clicks := filepath.Join(t.TempDir(), "clicks.jsonl")
			args := []string{"--reuse-port", "--clicks", "file:" + clicks}
			busy := func(pop *servers.POP) {
				servers.Eventually(t, "the process to get requests", func() bool {
					return t.Failed() || servers.Metric(pop.Admin, "turnout_responses_total") >= 200
				})
			}
			end := func(pop *servers.POP, signal syscall.Signal) {
				if code := pop.Stop(signal); code != 0 {
					t.Errorf("exit %d", code)
				}
				if strings.Contains(pop.Output(), "may be reset") {
					t.Error("the process could not leave the port in good order")
				}
			}
			pop := serveUnprivileged(t, addr, args...)
			stop := load(t, addr, connection)
			busy(pop)
			standIn := serveUnprivileged(t, addr, args...)
			end(pop, syscall.SIGTERM)
			busy(standIn)
			pop.Start()
			end(standIn, syscall.SIGTERM)
			busy(pop)

			answered := stop()
			end(pop, syscall.SIGINT)
			if text, _ := os.ReadFile(clicks); strings.Count(string(text), "\n") != answered {
				t.Errorf("%d clicks for %d redirects", strings.Count(string(text), "\n"), answered)
			}
			t.Logf("%d requests", answered)
		})
	}
}

func TestPortIsSharedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	addr := servers.Addr(t)
	serve(t, addr, docsLink, "--reuse-port")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	output, err := exec.CommandContext(ctx, servers.BuildTurnout(t), "serve", servers.WriteLinks(t, []byte(docsLink)),
		"--listen", addr, "--admin", servers.Addr(t), "--clicks", "none").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "address already in use") {
		t.Fatalf("got %v:\n%s", err, output)
	}
}
