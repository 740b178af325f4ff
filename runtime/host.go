package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"os"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/runtime/admin"
)

// DefaultSpoolSize is how many bytes of clicks may wait for each sink.
const DefaultSpoolSize = 1 << 30

// Options configure a server. A command that only evaluates rules leaves most unset.
type Options struct {
	// Paths are the link files and folders to serve, if any.
	Paths []string
	// LocalOrigin, unless nil, starts the origin whose links to serve. It is called after the plugins' Start.
	LocalOrigin func(context.Context, *Host) (origin.Local, error)
	// Listen and Admin are addresses; an empty Admin opens no admin port.
	Listen, Admin string
	// HTTPS opens a second public port, if its Listen is set.
	HTTPS HTTPS
	// SharePort lets another process listen on the public ports, and the API's, too. It needs Linux.
	SharePort bool
	// MaxConnections limits those of the public ports. Zero means DefaultMaxConnections.
	MaxConnections int
	// StandardSockets uses net.TCPConn, in place of the server's cheaper connections on Linux.
	StandardSockets bool
	POP             string
	// TrustedProxies are the peers whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
	// HostHeader, unless "", names the header in which a trusted proxy sends the
	// host that the visitor asked for, such as X-Forwarded-Host.
	HostHeader string
	// IdleTimeout is how long a connection may wait for its next request. Zero means DefaultIdleTimeout.
	IdleTimeout time.Duration
	// Clicks names the sinks, each as NAME or NAME:TARGET.
	Clicks []string
	// Spool is the folder in which clicks wait for Kafka or the origin, and SpoolSize bounds each sink's part of it.
	// Zero means DefaultSpoolSize.
	Spool     string
	SpoolSize int64
	// MaxAge is how long browsers may keep a 301 or 308. Zero stands for a day, and
	// a negative value for not at all.
	MaxAge time.Duration
	// CORSOrigins are the sites whose scripts may follow links, such as
	// "https://example.com", or "*" for all.
	CORSOrigins []string

	// Log, Stdout and Now default to the process's own.
	Log    *slog.Logger
	Stdout io.Writer
	Now    func() time.Time
}

// Host is what a plugin is given when it starts.
type Host struct {
	Options
	Compiler *rules.Compiler
	// Metrics takes collectors for the admin port.
	Metrics *prometheus.Registry

	plugins []Plugin
	started int
	gates   []Gate
	// passwords is set if a gate guards passwords, and otherGates if a gate does anything else.
	passwords, otherGates bool
	ownClock              bool
	reloads               []func()
	states                []func() string
	loading               []func() bool
	fleet                 origin.Connection // nil without an origin
	// private is set if keys may travel to the origin.
	private      bool
	proxyHeaders []string
}

// Open starts the plugins, so that rules can be evaluated. Close the Host after use.
func Open(ctx context.Context, plugins []Plugin, options Options) (*Host, error) {
	compiler, err := Compiler(plugins)
	if err != nil {
		return nil, err
	}
	h := &Host{
		Options:  options,
		ownClock: options.Now != nil,
		Compiler: compiler,
		Metrics:  admin.NewRegistry(),
		plugins:  plugins,
	}
	h.SpoolSize = cmp.Or(h.SpoolSize, DefaultSpoolSize)
	if h.Log == nil {
		h.Log = slog.Default()
	}
	if h.Now == nil {
		h.Now = time.Now
	}
	if h.Stdout == nil {
		h.Stdout = os.Stdout
	}
	for _, plugin := range plugins {
		if plugin.Start != nil {
			if err := plugin.Start(ctx, h); err != nil {
				return nil, errors.Join(fmt.Errorf("%s: %w", plugin.Name, err), h.Close(ctx))
			}
		}
		h.started++
		if plugin.Gate != nil {
			_, guards := plugin.Gate.(PasswordGate)
			h.gates = append(h.gates, plugin.Gate)
			h.passwords = h.passwords || guards
			h.otherGates = h.otherGates || !guards
		}
	}
	return h, nil
}

// Close stops the plugins, last first.
func (h *Host) Close(ctx context.Context) error {
	var errs []error
	for _, plugin := range slices.Backward(h.plugins[:h.started]) {
		if plugin.Stop != nil {
			errs = append(errs, plugin.Stop(ctx))
		}
	}
	h.started = 0
	return errors.Join(errs...)
}

var errNoPasswordGate = errors.New("this link has a password_hash, but this binary has no password gate")

// Admit returns why this server cannot serve a link, or nil.
func (h *Host) Admit(link *rules.Link) error {
	if link.PasswordHash() != "" && !h.passwords {
		return errNoPasswordGate
	}
	if link.Plan().MaxVisits > 0 && h.fleet == nil {
		return rules.ErrUncounted
	}
	return h.Compiler.Lacks(link)
}

// OnReload adds something to do on SIGHUP. It must not block.
func (h *Host) OnReload(reload func()) { h.reloads = append(h.reloads, reload) }

// Reload calls what OnReload was given.
func (h *Host) Reload() {
	for _, reload := range h.reloads {
		reload()
	}
}

// OnReadiness adds a check whose result, unless "", /readyz reports as
// degraded. It never fails readiness, because all POPs share their dependencies
// and would leave the load balancer together.
func (h *Host) OnReadiness(degraded func() string) { h.states = append(h.states, degraded) }

// NotReadyWhile adds a check that fails /readyz while the server loads its links. It must end soon, and for good.
func (h *Host) NotReadyWhile(loading func() bool) { h.loading = append(h.loading, loading) }

// JoinFleet has an origin count visits and take clicks. If the way there is private,
// the server also keeps its certificates and the keys of its session tickets with the fleet's.
func (h *Host) JoinFleet(fleet origin.Connection, private bool) { h.fleet, h.private = fleet, private }

// ProxyHeader declares a header that counts only from a trusted proxy, so that
// the operator is told when it arrives from a proxy that is not trusted.
func (h *Host) ProxyHeader(name string) { h.proxyHeaders = append(h.proxyHeaders, name) }
