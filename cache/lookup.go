package cache

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor/useragent"
)

// absencesPerSecond is how many not-founds a process fetches before it takes
// them for a scan.
const absencesPerSecond = 200

var errNoDomains = errors.New("the origin has not been reached, and Redis does not know the domains in use")

// lookup finds the links of one request. It implements rules.Finder.
type lookup struct {
	*Cache
	known   *view
	request *rules.Request
	now     int64
	tier    origin.Tier
	// trustsFeed takes a key that the feed has not named to have no link. trustedFeed is set once that has happened.
	trustsFeed, trustedFeed bool
	// previous is what the last Find returned.
	previous *entry
	// failure is set once the origin has failed this request, which then does not wait for it again.
	failure error
	// withStandIns has the patterns that the request met, if some do not compile here.
	withStandIns []*patterns
}

func (l *lookup) decide(e *rules.Evaluator, r *rules.Request, trustsFeed bool) rules.Decision {
	*l = lookup{Cache: l.Cache, known: l.view.Load(), request: r, now: r.Now.UnixNano(), tier: origin.L1}
	l.trustsFeed = trustsFeed && l.now-l.known.polledAt <= int64(l.options.MaxStale)
	decision := e.Decide(l, r)
	l.refuseStandIn(&decision)
	return decision
}

func (l *lookup) HasDomain(domain string) bool { return l.known.domains[domain] }

func (l *lookup) Find(domain, slug string) ([]rules.Name, error) {
	key := origin.Key{Domain: domain, Slug: slug}
	if slug == rules.PatternsKey {
		return l.findPatterns(key)
	}
	e, err := l.entry(key, l.hash(key))
	if e == nil {
		return nil, err
	}
	if l.previous != nil {
		l.keepNeighbour(l.previous, e)
	}
	l.previous = e
	return e.names, e.broken
}

// entry returns a key's entry from the nearest tier that has it. It returns no
// entry and no error for a key that certainly has no link.
func (l *lookup) entry(key origin.Key, hash uint64) (*entry, error) {
	e, outdated := l.fromL1(key, hash, l.known, l.now)
	if e == nil {
		return l.miss(key, hash, outdated)
	}
	if refreshDue(l.now, e.expires, e.delta) {
		l.refresh(e, false)
	}
	return e, nil
}

// fromL1 returns L1's entry for a key if it may be served, or else any outdated one.
func (c *Cache) fromL1(key origin.Key, hash uint64, v *view, now int64) (usable, outdated *entry) {
	trusted := now-v.polledAt <= int64(c.options.MaxStale)
	if e, ok := c.l1.link(key, hash); ok && e.key == key {
		if trusted && v.current(e) {
			return e, nil
		}
		outdated = e
	}
	if e, ok := c.l1.absences.Get(hash); ok && e.key == key && trusted && v.current(e) {
		return e, nil
	}
	return nil, outdated
}

// miss goes to the tiers below. It returns no entry and no error for a key that
// certainly has no link.
func (l *lookup) miss(key origin.Key, hash uint64, outdated *entry) (*entry, error) {
	if l.trustsFeed && l.known.floors.rulesOut(hash) {
		l.trustedFeed = true
		return nil, nil //nolint:nilnil // the key has no link
	}
	if !utf8.ValidString(key.Slug) || strings.ContainsFunc(key.Slug, unicode.IsControl) || l.isScan(hash) {
		return nil, nil //nolint:nilnil // the key has no link
	}
	if l.known.domains == nil {
		l.tier = origin.Origin
		return nil, errNoDomains
	}
	// A monitor's sweep over every link would push out those that people use.
	monitor := useragent.Detect(l.request.Header("User-Agent"), useragent.Hints{}).Monitor
	owned := origin.Key{Domain: strings.Clone(key.Domain), Slug: strings.Clone(key.Slug)}
	result := l.fetch(
		loadRequest{
			key:       owned,
			known:     l.known,
			previous:  outdated,
			admit:     !monitor || key.Slug == rules.PatternsKey,
			originErr: l.failure,
		},
	)
	l.tier = max(l.tier, result.tier)
	if result.err == nil {
		return result.entry, nil
	}
	l.failure = result.err
	if l.onlyWithoutDomain(key, hash) {
		return nil, nil //nolint:nilnil // the key has no link
	}
	if _, named := l.known.floors.of(hash); named || outdated != nil && !outdated.absent() {
		return nil, result.err
	}
	return nil, fmt.Errorf("%w: %w", rules.ErrUnknown, result.err)
}

// onlyWithoutDomain reports whether the feed has named a host's slug only as a
// link for any host, which may then answer although the origin does not.
func (l *lookup) onlyWithoutDomain(key origin.Key, hash uint64) bool {
	_, named := l.known.floors.of(l.hash(origin.Key{Slug: key.Slug}))
	return named && l.known.floors.rulesOut(hash)
}

// isScan reports whether made-up slugs are arriving too fast to ask about each,
// and the feed shows that this is one. At other times the origin is asked, so
// that a link works from the moment it is made.
func (l *lookup) isScan(hash uint64) bool {
	fresh := !l.feedDown.Load() && l.now-l.known.polledAt < int64(2*pollInterval)
	return fresh && l.known.floors.rulesOut(hash) && !l.absenceLimit.AllowN(time.Unix(0, l.now), 1)
}

// keepNeighbour looks at two keys that one request read in turn. A request for
// go.example.com/app may find nothing under that host, and then a link "app" without
// a domain. Answering it needs both entries, so the not-found is cached like a link;
// likewise the other way round. There is at most one such not-found for each link
// and domain, whatever visitors ask for.
func (l *lookup) keepNeighbour(a, b *entry) {
	if a.key.Slug != b.key.Slug || a.absent() == b.absent() {
		return
	}
	if b.absent() {
		a = b
	}
	if !a.keptAsLink.Load() && l.tier != origin.L1 && a.keptAsLink.CompareAndSwap(false, true) {
		l.l1.put(a)
		if a.epochGeneration == l.known.epochGeneration && l.known.epoch != "" {
			l.writeToRedis(a, origin.Snapshot{Epoch: l.known.epoch, AsOf: a.asOf})
		}
	}
}
