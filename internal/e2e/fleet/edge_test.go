//go:build linux

package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/client"
)

// keepAsking repeats a request, never the same one twice, until the function that it returns is called.
func keepAsking(t *testing.T, ask func(n int) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var asking sync.WaitGroup
	asking.Go(func() {
		for n := 0; ctx.Err() == nil; n++ {
			if err := ask(n); err != nil {
				t.Errorf("request %d: %v", n, err)
				return
			}
			time.Sleep(5 * time.Millisecond)
		}
	})
	return func() {
		cancel()
		asking.Wait()
	}
}

func expect(r servers.Response, status int) error {
	if r.Status != status {
		return fmt.Errorf("got %d, want %d: %.200s", r.Status, status, r.Body)
	}
	return nil
}

// The steps are those of docs/deploy.md. A plain restart follows, which also changes the epoch.
func TestRestartsOfOneServerFailNoRequestAtAnyPOP(t *testing.T) {
	t.Parallel()
	const count = 3000
	s := runOneServer(t, "--reuse-port", "--clicks", "none", "--drain", "300ms")
	wantExit(t, s.Fleet, 0, "apply", links(t, string(workload.Plain(0, count))))
	further := s.RunPOP()
	visit := func(pop *servers.POP) func(int) error {
		return func(n int) error {
			return errors.Join(expect(servers.Get(pop.URL+"/"+workload.Slug(n%count)), 302),
				expect(servers.Get(fmt.Sprint(pop.URL, "/unknown-", n)), 404))
		}
	}
	stopFurther, stopOwn := keepAsking(t, visit(further)), keepAsking(t, visit(s.pop))
	stopWriting := keepAsking(t, func(n int) error {
		return expect(s.API("PUT", "/v1/links/"+workload.Slug(n%count), to(fmt.Sprint("/", n))), 200)
	})

	second := s
	admin := servers.Addr(t)
	second.args = append(slices.Clone(s.args), "--admin", admin)
	standIn := servers.Run(t, second.command(t, "unlimited"),
		func() bool { return servers.Get("http://"+admin+"/readyz").Status == 200 })
	if listed := strings.Count(s.API("GET", "/v1/status", "").Body, `"process"`); listed != 3 {
		t.Errorf("%d processes are listed, want 3", listed)
	}
	s.stop(t)
	s.pop.Start()
	if code := standIn.Stop(syscall.SIGTERM); code != 0 {
		t.Errorf("the second process exited with %d", code)
	}
	stopWriting()
	stopOwn()

	s.pop.Kill()
	servers.Eventually(t, "the POP to miss the origin",
		func() bool { return strings.HasPrefix(servers.Get("http://"+further.Admin+"/readyz").Body, "degraded") })
	s.pop.Start()
	s.Put("last", to("/last"))
	s.Settle()
	stopFurther()
	wantRedirect(t, further, "/last", "/last")
	if servers.Metric(further.Admin, "turnout_cache_invalidation_total", `source="epoch"`) != 1 {
		t.Error("the epoch did not change exactly once")
	}
}

func TestOnlyAPOPTokenReachesSecretsAndItReachesNoAPI(t *testing.T) {
	t.Parallel()
	s := runOneServer(t)
	for token, allowed := range map[string]bool{servers.POPToken: true, servers.ReadToken: false, servers.Token: false} {
		remote, err := client.New(client.Config{URL: s.URL, Token: token})
		if err != nil {
			t.Fatal(err)
		}
		defer remote.Close()
		_, readErr := remote.ReadSecrets(t.Context(), "tickets", true)
		_, leaseErr := remote.Lease(t.Context(), origin.Lease{Name: "a"})
		for _, err := range []error{
			readErr, leaseErr, remote.DeleteSecrets(t.Context(), "a"),
			remote.WriteSecrets(t.Context(), []origin.Secret{{Path: "a/b"}}, true),
		} {
			if allowed && err != nil || !allowed && !errors.Is(err, origin.ErrRefused) {
				t.Errorf("%s: got %v", token, err)
			}
		}
		if remote.WriteSecrets(t.Context(), []origin.Secret{{Path: "../outside"}}, true) == nil {
			t.Errorf("%s stored a path that leaves the folder", token)
		}
	}
	for _, path := range []string{"/v1/links", "/v1/status", "/v1/backup"} {
		wantStatus(t, servers.Get(s.URL+path, "Authorization: Bearer "+servers.POPToken), 403)
	}
}
