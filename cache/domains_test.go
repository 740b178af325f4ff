//go:build unix

package cache

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/rediscache"
)

func awaitDomain(t *testing.T, c *Cache, domain string) {
	t.Helper()
	servers.Eventually(t, domain+" to reach Redis", func() bool {
		domains, _ := c.l2.Domains(t.Context())
		return slices.Contains(domains, domain)
	})
}

func TestDomainsReturnToRedis(t *testing.T) {
	redis, o := servers.RunRedis(t), newFakeOrigin()
	o.put("first.example", "a", to("/1"))
	c := open(t, o, Options{Redis: redis.URL()})
	awaitDomain(t, c, "first.example")

	redis.CLI("config", "set", "min-replicas-to-write", "1")
	o.put("second.example", "a", to("/2"))
	servers.Eventually(t, "a refused write",
		func() bool { return strings.Contains(redis.CLI("info", "errorstats"), "NOREPLICAS") })
	redis.CLI("config", "set", "min-replicas-to-write", "0")
	awaitDomain(t, c, "second.example")

	// Nothing is renewed during an outage, so only noticing the loss brings them back.
	o.down.Store(true)
	servers.Eventually(t, "the outage to be noticed", c.feedDown.Load)
	redis.CLI("flushall")
	started := open(t, o, Options{Redis: redis.URL()})
	servers.Eventually(t, "a new process to learn the domains",
		func() bool { return started.HasDomain("second.example") })
}

func TestASlowFillDoesNotBringADeletedLinkBackToRedis(t *testing.T) {
	redis, o := servers.RunRedis(t), newFakeOrigin()
	key := origin.Key{Slug: "a"}
	o.put("", "a", to("/old"))
	c := open(t, o, Options{Redis: redis.URL()})
	o.inFlight = func() {
		o.put("", "a", "")
		deletion := rediscache.Record{Key: key, Snapshot: origin.Snapshot{Epoch: "first", AsOf: 2}}
		c.Notify()
		servers.Eventually(t, "the deletion to arrive",
			func() bool { return c.Revision() == 2 && c.l2.Put(t.Context(), time.Hour, deletion) == nil })
	}
	visit(c, "/a")
	servers.Eventually(t, "the fill to end", func() bool { return len(c.writeSlots) == 0 })
	if strings.Contains(redis.CLI("get", "turnout:1:/a"), "/old") {
		t.Error("Redis holds the deleted link")
	}
}
