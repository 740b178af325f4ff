// Package fleet serves the links of an origin, through memory and Redis.
package fleet

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"runtime/debug"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/turnout-edge/turnout/cache"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/internal/base/tlsfile"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/runtime"
)

var defaults = cache.Defaults()

type plugin struct {
	origin  client.Config
	options cache.Options
	l1Size  size
	prewarm prewarm
	redisCA string

	cache  *cache.Cache
	clicks origin.ClickSink // nil without an origin
	// release lets go of the origin, after the cache has closed.
	release func() error
}

// Plugins returns the plugin behind serve --origin and serve --api, and the sink behind --clicks origin.
func Plugins() (links, sink runtime.Plugin) {
	p := &plugin{options: defaults, l1Size: size(defaults.L1Size), prewarm: prewarmAll}
	return runtime.Plugin{Name: "fleet", Flags: p.flags, Origin: p.open, Stop: p.stop},
		runtime.Plugin{Name: "origin", Sink: p.openSink}
}

func (p *plugin) flags(flags *flag.FlagSet) {
	flags.StringVar(&p.origin.URL, "origin", "", "serve the links of the origin at this `URL`")
	flags.StringVar(&p.origin.Token, "token", "",
		"the origin's pop or read `TOKEN`; with --api, the one that may read and write")
	flags.StringVar(&p.origin.CA, "origin-ca", "", "a PEM `FILE` of the authority behind an https:// origin")
	flags.StringVar(&p.options.Redis, "redis", "",
		"the `URL` of the region's Redis: redis://, redis+cluster:// or redis+sentinel://, or rediss for TLS")
	flags.StringVar(&p.redisCA, "redis-ca", "", "a PEM `FILE` of the authority behind a rediss:// server")
	flags.Var(&p.l1Size, "l1-size", "the memory for cached links, in `BYTES` or with a unit")
	flags.Var(
		&p.prewarm,
		"prewarm",
		"the `LINKS` to load before anyone asks: all that fit, or only those that are marked",
	)
	flags.Var((*timetext.Age)(&p.options.L1TTL), "l1-ttl", "refresh a link in memory after this long")
	flags.Var((*timetext.Age)(&p.options.L2TTL), "l2-ttl", "keep a link in Redis for this long")
	flags.Var((*timetext.Age)(&p.options.MaxStale), "max-stale",
		"serve cached links for this long after the origin was last reached")
	runtime.MarkSecret(flags, "token")
	runtime.MarkSecret(flags, "redis")
}

func (p *plugin) open(ctx context.Context, host *runtime.Host) (origin.Links, error) {
	o := p.options
	o.L1Size = int64(p.l1Size)
	o.HoldAll = p.prewarm == prewarmAll
	asked := p.origin.URL != "" || host.LocalOrigin != nil
	hasCacheFlags := o.Redis != "" || o.L1Size != defaults.L1Size || o.L1TTL != defaults.L1TTL ||
		o.L2TTL != defaults.L2TTL || o.MaxStale != defaults.MaxStale || !o.HoldAll
	switch {
	case !asked && hasCacheFlags:
		return nil, fmt.Errorf("%w: --redis and the cache's flags need --origin or --api; links from files are not cached",
			runtime.ErrUsage)
	case !asked:
		return nil, nil //nolint:nilnil // not asked for
	case o.L1TTL <= 0 || o.L2TTL <= 0 || o.MaxStale <= 0:
		return nil, fmt.Errorf("%w: --l1-ttl, --l2-ttl and --max-stale are above zero", runtime.ErrUsage)
	case len(host.Paths) > 0:
		return nil, fmt.Errorf("%w: links come from one place; give either PATH or --origin", runtime.ErrUsage)
	}
	if room := debug.SetMemoryLimit(-1) / 2; o.L1Size > room {
		o.L1Size = room
		host.Log.Warn("--l1-size is cut to half of the memory limit", "bytes", room)
	}
	var err error
	if o.RedisRoots, err = tlsfile.Roots(p.redisCA); err != nil {
		return nil, fmt.Errorf("--redis-ca: %w", err)
	}
	o.Compiler = host.Compiler
	o.POP = host.POP
	o.Log = host.Log
	o.Metrics = host.Metrics
	o.Now = host.Now
	if host.LocalOrigin != nil {
		err = p.openLocal(ctx, host, o)
	} else {
		err = p.openRemote(ctx, host, o)
	}
	if err != nil {
		return nil, err
	}
	host.OnReadiness(p.cache.Degraded)
	host.NotReadyWhile(p.cache.Loading)
	return p.cache, nil
}

func (p *plugin) openRemote(ctx context.Context, host *runtime.Host, o cache.Options) error {
	p.origin.Variables = o.Compiler.Supplied()
	remote, err := client.New(p.origin)
	if err != nil {
		return fmt.Errorf("%w: %w", runtime.ErrUsage, err)
	}
	p.release = func() error {
		remote.Close()
		return nil
	}
	p.clicks = remote
	host.JoinFleet(remote, remote.IsPrivate())
	if !remote.IsPrivate() && host.HTTPS.Listen != "" {
		host.Log.Warn(
			"certificates and session tickets are not shared with the fleet; that needs an https or loopback --origin",
		)
	}
	o.Source, o.Loader, o.Feed = remote, remote, remote
	p.cache, err = cache.Open(ctx, o)
	return err
}

func (p *plugin) openLocal(ctx context.Context, host *runtime.Host, o cache.Options) error {
	local, err := host.LocalOrigin(ctx, host)
	if err != nil {
		return err
	}
	p.release = local.Close
	p.clicks = local
	host.JoinFleet(local, true)
	o.Source, o.Loader, o.Feed = local, local, local
	if p.cache, err = cache.Open(ctx, o); err != nil {
		return err
	}
	local.OnWrite(p.cache.Notify)
	return nil
}

func (p *plugin) stop(ctx context.Context) (err error) {
	if p.cache != nil {
		err = p.cache.Close(ctx)
	}
	if p.release != nil {
		err = errors.Join(err, p.release())
	}
	return err
}

// size is a flag such as 256MiB.
type size int64

func (s *size) String() string {
	return strings.ReplaceAll(humanize.IBytes(uint64(*s)), " ", "") //nolint:gosec // never negative
}

func (s *size) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes < 1e6 || bytes > math.MaxInt64 {
		return errors.New("write a size of 1MiB or more, such as 256MiB")
	}
	*s = size(max(bytes, 1<<20))
	return nil
}

// prewarm is the value of --prewarm.
type prewarm string

const (
	prewarmAll    prewarm = "all"
	prewarmMarked prewarm = "marked"
)

func (p *prewarm) String() string { return string(*p) }

func (p *prewarm) Set(text string) error {
	*p = prewarm(strings.ToLower(text))
	if *p != prewarmAll && *p != prewarmMarked {
		return errors.New("write all or marked")
	}
	return nil
}
