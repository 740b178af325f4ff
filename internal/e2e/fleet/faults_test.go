//go:build unix

package fleet

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
)

// survives checks that a POP rides out a fault of Redis, and then uses it again by itself.
func survives(t *testing.T, redis string, fault, mend func()) {
	f := servers.RunFleet(t, servers.BuildTurnout(t), redis)
	pop := f.RunPOP(onDemand)
	f.Apply(workload.Plain(0, 200))
	f.Put("edited", to("/before"))
	f.Settle()
	wantRedirect(t, pop, "/edited", "/before")
	servers.Eventually(t, "pub/sub", func() bool { return metric(pop, "pubsub_up") == 1 })

	fault()
	f.Put("edited", to("/during"))
	for i := range 200 {
		wantRedirect(t, pop, "/"+workload.Slug(i), workload.Destination(i, "default"))
	}
	f.Settle()
	wantRedirect(t, pop, "/edited", "/during")
	wantStatus(t, servers.Get("http://"+pop.Admin+"/readyz"), 200)

	mend()
	round := 0
	servers.Eventually(t, "a whole batch of changes to come by pub/sub and from Redis", func() bool {
		round++
		hits := metric(pop, "l2_hit_total")
		heard := metric(pop, "invalidation_total", `source="pubsub"`)
		const batch = 10 // enough to reach each shard of a cluster
		for i := range batch {
			f.Put(fmt.Sprint("after", i), to(fmt.Sprint("/", round)))
		}
		f.Settle()
		for i := range batch {
			wantRedirect(t, pop, fmt.Sprint("/after", i), fmt.Sprint("/", round))
		}
		return metric(pop, "l2_hit_total") == hits+batch && metric(pop, "invalidation_total", `source="pubsub"`) > heard &&
			metric(pop, "pubsub_up") == 1
	})
}

func TestRedisRefused(t *testing.T) {
	t.Parallel()
	redis := servers.RunRedis(t)
	survives(t, redis.URL(), redis.Kill, redis.Start)
}

func TestRedisSilent(t *testing.T) {
	t.Parallel()
	redis := servers.RunRedis(t)
	survives(t, redis.URL(), redis.Freeze, redis.Thaw)
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	url, primary, _ := servers.RunSentinel(t)
	survives(t, url, primary.Freeze, func() {})
}

func TestClusterLosesAPrimary(t *testing.T) {
	t.Parallel()
	url, nodes := servers.RunCluster(t)
	survives(t, url, nodes[0].Kill, func() {})
}

const outageLinks = `
links:
  anywhere: /anywhere
  docs: {to: /manual, forward_path: true}
  docs/special: /special
  unvisited: /unvisited
---
domain: go.example.com
links: {hosted: /hosted}
`

func TestOriginOutages(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	f.Apply([]byte(outageLinks))
	for name, outage := range map[string]struct{ begin, end func() }{
		"origin killed":   {f.Origin.Kill, f.Origin.Start},
		"origin frozen":   {f.Origin.Freeze, f.Origin.Thaw},
		"postgres killed": {f.Postgres.Kill, f.Postgres.Start},
		"postgres frozen": {f.Postgres.Freeze, f.Postgres.Thaw},
	} {
		pop := f.RunPOP(onDemand, "--l1-ttl", "1ms")
		cached := func() {
			t.Helper()
			wantRedirect(t, pop, "/anywhere", "/anywhere")
			wantRedirect(t, pop, "/anywhere", "/anywhere", "Host: go.example.com")
			wantRedirect(t, pop, "/anywhere", "/anywhere", "Host: made-up.example")
			wantRedirect(t, pop, "/hosted", "/hosted", "Host: go.example.com")
			wantRedirect(t, pop, "/docs/a", "/manual/a")
		}
		cached()
		outage.begin()
		cached()
		wantRedirect(t, pop, "/docs/never/seen", "/manual/never/seen")
		for _, path := range []string{"/unvisited", "/unknown", "/docs/special"} {
			if r := servers.Get(pop.URL + path); r.Status != 503 || r.Header.Get("Retry-After") == "" {
				t.Fatalf("%s: GET %s: got %d, want 503 with Retry-After", name, path, r.Status)
			}
		}
		servers.Eventually(t, "the POP to report that it is degraded", func() bool {
			ready := servers.Get("http://" + pop.Admin + "/readyz")
			return ready.Status == 200 && strings.Contains(ready.Body, "degraded")
		})
		cached()
		outage.end()
		servers.Eventually(t, name+": recovery",
			func() bool { return servers.Get(pop.URL+"/unvisited").Location == "/unvisited" })
		pop.Kill()
	}
}

func TestAPOPThatStartsDuringAnOutageServesRedis(t *testing.T) {
	t.Parallel()
	redis := servers.RunRedis(t)
	f := servers.RunFleet(t, servers.BuildTurnout(t), redis.URL())
	f.Apply([]byte(outageLinks))
	f.RunPOP()
	servers.Eventually(t, "the domains to reach Redis",
		func() bool { return redis.CLI("exists", "turnout:1:*/domains") == "1" })
	f.Origin.Kill()

	pop := f.RunPOP()
	wantStatus(t, servers.Get("http://"+pop.Admin+"/readyz"), 200, "degraded")
	servers.Eventually(t, "links from Redis", func() bool {
		return servers.Get(pop.URL+"/hosted", "Host: go.example.com").Location == "/hosted" &&
			servers.Get(pop.URL+"/anywhere").Location == "/anywhere"
	})
	wantStatus(t, servers.Get(pop.URL+"/unknown"), 503)
	f.Origin.Start()
	servers.Eventually(t, "the first replay",
		func() bool { return servers.Get("http://"+pop.Admin+"/readyz").Body == "ready\n" })
	wantStatus(t, servers.Get(pop.URL+"/unknown"), 404)
}

// An origin that has no Redis commits, and neither writes through nor publishes:
// to a POP that is a crash after the commit, and a lost message.
func TestRedisIsNeverBelievedOverTheFeed(t *testing.T) {
	t.Parallel()
	redis := servers.RunRedis(t)
	f := servers.RunFleet(t, servers.BuildTurnout(t), "")
	pop := f.RunPOP(onDemand, "--redis", redis.URL())
	f.Put("a", to("/1"))
	f.Put("other", to("/other"))
	f.Settle()
	wantRedirect(t, pop, "/a", "/1")
	wantRedirect(t, pop, "/other", "/other")
	servers.Eventually(t, "the fills to reach Redis",
		func() bool { return redis.CLI("exists", "turnout:1:/a", "turnout:1:/other") == "2" })

	f.Put("a", to("/2"))
	wantRedirect(t, f.RunPOP(onDemand, "--redis", redis.URL()), "/a", "/2")
	f.Settle()
	wantRedirect(t, pop, "/a", "/2")

	for i, garbage := range [][]string{{"set", "turnout:1:/a", "junk"}, {"rpush", "turnout:1:/a", "junk"}, {"copy", "turnout:1:/other", "turnout:1:/a"}} {
		f.Put("a", to(fmt.Sprint("/garbage", i)))
		f.Settle()
		redis.CLI("del", "turnout:1:/a")
		redis.CLI(garbage...)
		redis.CLI("publish", "link:invalidate", "999999")
		wantRedirect(t, pop, "/a", fmt.Sprint("/garbage", i))
	}
}

func TestARestoredDatabase(t *testing.T) {
	t.Parallel()
	f := servers.RunFleet(t, servers.BuildTurnout(t), servers.RunRedis(t).URL())
	pop, db := f.RunPOP(), f.Postgres
	shell := func(script string) {
		t.Helper()
		db.Stop(syscall.SIGINT)
		if output, err := exec.Command("sh", "-c", script, "sh", db.Data).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		db.Start()
		servers.Eventually(t, "the origin to reconnect", func() bool { return f.API("GET", "/v1/links", "").Status == 200 })
	}
	serves := func(location string) {
		t.Helper()
		servers.Eventually(t, "the POP to serve "+location,
			func() bool { return servers.Get(pop.URL+"/a").Location == location })
	}
	f.Put("a", to("/backed-up"))
	dump := db.Tool("pg_dump", "", "--clean")
	f.Put("a", to("/lost"))
	serves("/lost")

	// By the time that the POP looks, the restored database has reused its revision.
	pop.Freeze()
	db.Tool("psql", dump, "--quiet", "--single-transaction", "--set", "ON_ERROR_STOP=1")
	servers.Eventually(t, "a write", func() bool { return f.API("PUT", "/v1/links/b", to("/b")).Status/100 == 2 })
	pop.Thaw()
	serves("/backed-up")

	shell(`cp -a "$1" "$1.copy"`)
	servers.Eventually(t, "a write", func() bool { return f.API("PUT", "/v1/links/a", to("/lost-again")).Status == 200 })
	serves("/lost-again")
	f.Settle()
	shell(`rm -r "$1" && mv "$1.copy" "$1"`)
	serves("/backed-up")
	if resets := metric(pop, "invalidation_total", `source="epoch"`); resets != 2 {
		t.Errorf("%v resets, want one for each restore", resets)
	}
}
