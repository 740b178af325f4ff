package cmd

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/certs"
)

// stopTimeout, with a drain, fits within the 30 seconds that Kubernetes allows by default.
const stopTimeout = 20 * time.Second

// gcPercent is half of Go's default. Redirects make no garbage, so collecting
// sooner costs little, and --l1-size allows for this much.
const gcPercent = 50

func (a *app) serveCommand() *cobra.Command {
	var options runtime.Options
	var proxies []string
	var drain time.Duration
	var http3 bool
	command := &cobra.Command{
		Use:   "serve PATH... | serve --origin URL",
		Short: "Serve redirects",
		Long: "Serve redirects. Edits to the link files go live without a restart.\n" +
			"Each flag is also TURNOUT_<FLAG>, and a key in the --config file.",
		Example: "  turnout serve links.yaml\n  turnout serve links/ --listen :80 --trusted-proxy 10.0.0.0/8\n" +
			"  turnout serve links/ --listen :80 --https :443\n" +
			"  turnout serve --origin https://origin.example.com --token-file token --redis redis://127.0.0.1 --pop fra",
		RunE: func(command *cobra.Command, paths []string) (err error) {
			if options.IdleTimeout <= 0 {
				return usagef("--idle-timeout is above zero, such as 620s")
			}
			if options.MaxConnections <= 0 {
				return usagef("--max-connections is above zero, such as 10000")
			}
			usesSpool := func(sink string) bool { return sink == "origin" || strings.HasPrefix(sink, "kafka:") }
			if options.Spool != "" && !slices.ContainsFunc(options.Clicks, usesSpool) {
				a.log.Warn("--spool does nothing without --clicks kafka://... or --clicks origin")
			}
			options.Paths = paths
			options.HTTPS.NoHTTP3 = !http3
			options.Log = a.log
			options.Stdout = a.stdout
			if options.TrustedProxies, err = parseProxies(proxies); err != nil {
				return err
			}
			options.MaxAge = cmp.Or(options.MaxAge, -1)
			if options.CORSOrigins, err = parseOrigins(options.CORSOrigins); err != nil {
				return err
			}
			return a.serve(command.Context(), options, drain)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Listen, "listen", ":8080", "the public `ADDRESS`")
	flags.StringVar(&options.Admin, "admin", "127.0.0.1:8081", "the `ADDRESS` for health, readiness and metrics")
	flags.StringVar(&options.POP, "pop", "local", "the `NAME` of this point of presence, in rules, clicks and metrics")
	flags.StringSliceVar(&proxies, "trusted-proxy", []string{"127.0.0.0/8", "::1/128"},
		"a `CIDR` whose X-Forwarded-For is believed, or none; repeatable")
	flags.StringVar(&options.HostHeader, "host-header", "",
		"the `NAME` of a header in which a trusted proxy sends the host, such as X-Forwarded-Host")
	flags.DurationVar(&options.IdleTimeout, "idle-timeout", runtime.DefaultIdleTimeout,
		"close a connection that is idle for this long; set it above your load balancer's")
	flags.StringArrayVar(
		&options.Clicks,
		"clicks",
		[]string{"file:clicks.jsonl"},
		"a `SINK` for clicks: file:PATH, origin, stdout, kafka://HOST:PORT/TOPIC or none; repeatable. With --api it is origin",
	)
	flags.StringVar(
		&options.Spool,
		"spool",
		"",
		"keep clicks in `DIR` until Kafka or the origin has them (for the origin, spool)",
	)
	options.SpoolSize = runtime.DefaultSpoolSize
	flags.Var(
		(*spoolSize)(&options.SpoolSize),
		"spool-size",
		"the `SIZE` of each sink's spool, past which clicks are dropped",
	)
	flags.DurationVar(&drain, "drain", 2*time.Second, "after SIGTERM, keep serving for this long while /readyz fails")
	flags.DurationVar(&options.MaxAge, "max-age", 24*time.Hour, "how long browsers may keep a 301 or 308")
	flags.StringSliceVar(&options.CORSOrigins, "cors-origin", nil,
		"a site whose scripts may follow links, as an `ORIGIN` such as https://example.com, or *; repeatable")
	flags.BoolVar(&options.SharePort, "reuse-port", false,
		"share --listen, --https and --api with another process, to upgrade without a gap (Linux)")
	flags.IntVar(&options.MaxConnections, "max-connections", runtime.DefaultMaxConnections,
		"keep at most `N` connections open; the longest idle one makes way for a new one")
	flags.BoolVar(&options.StandardSockets, "standard-sockets", false,
		"use Go's own network code, which costs more CPU, in place of Turnout's")
	httpsFlags(flags, &options.HTTPS)
	flags.BoolVar(&http3, "http3", true, "with --https, also serve HTTP/3 on the UDP port of that number")
	a.pluginFlags(command, func(runtime.Plugin) bool { return true })
	secretSettings(command, "clicks")
	a.offerAPI(command, &options)
	serverSettings(command)
	return command
}

func parseProxies(written []string) ([]netip.Prefix, error) {
	var networks []netip.Prefix
	for _, text := range written {
		text = strings.TrimSpace(text)
		if text == "none" || text == "" {
			continue
		}
		network, err := condition.ParseNetwork(text)
		if err != nil {
			return nil, usagef("--trusted-proxy: %v", err)
		}
		networks = append(networks, network)
	}
	return networks, nil
}

// parseOrigins spells origins as browsers send them.
func parseOrigins(written []string) ([]string, error) {
	origins := make([]string, len(written))
	for i, text := range written {
		if origins[i] = strings.TrimSpace(text); origins[i] == "*" {
			continue
		}
		u, err := url.Parse(origins[i])
		if err != nil || u.Scheme == "" || u.Host == "" || u.User != nil || u.RequestURI() != "/" || u.Fragment != "" {
			return nil, usagef("--cors-origin: %q is not an origin; write one such as https://example.com, or *", text)
		}
		origins[i] = u.Scheme + "://" + rules.CanonicalHost(u.Host)
		if port := u.Port(); port != "" && u.Scheme+":"+port != "https:443" && u.Scheme+":"+port != "http:80" {
			origins[i] += ":" + port
		}
	}
	return origins, nil
}

func (a *app) serve(ctx context.Context, options runtime.Options, drain time.Duration) error {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGHUP)
	defer signal.Stop(signals)
	signal.Ignore(syscall.SIGPIPE) // a closed pipe behind --clicks stdout must not end the server
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	server, err := runtime.Start(ctx, a.plugins, options)
	if err != nil {
		return err
	}
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	log := a.log
	if server.HTTPSAddr() != "" {
		log = log.With("https", server.HTTPSAddr())
	}
	log.Info("serving", "listen", server.Addr(), "admin", server.AdminAddr(), "pop", options.POP)
	err = a.await(server, signals, drain)
	signal.Reset(os.Interrupt, syscall.SIGTERM) // another one ends the process at once
	a.log.Info("stopping")
	stopping, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	return errors.Join(err, server.Stop(stopping))
}

// await returns when it is time to stop. SIGTERM comes from a supervisor, whose
// load balancer needs time to notice; SIGINT comes from a person.
func (a *app) await(server *runtime.Server, signals <-chan os.Signal, drain time.Duration) error {
	var drained <-chan time.Time
	for {
		select {
		case <-server.Done():
			return errors.New("a public port closed")
		case <-drained:
			return nil
		case received := <-signals:
			switch {
			case received == syscall.SIGHUP:
				server.Reload()
			case received == os.Interrupt || drained != nil:
				return nil
			default:
				a.log.Info("draining", "for", drain)
				server.Drain()
				drained = time.After(drain)
			}
		}
	}
}

// onHangup calls reload at each SIGHUP, until stop is called.
func onHangup(reload func()) (stop func()) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		for range hangups {
			reload()
		}
	}()
	return func() {
		signal.Stop(hangups)
		close(hangups)
	}
}

// untilStopped returns a context that SIGINT or SIGTERM ends. Once it is
// released, a second signal ends the process at once.
func untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}

func httpsFlags(flags *pflag.FlagSet, https *runtime.HTTPS) {
	flags.StringVar(&https.Listen, "https", "",
		"also serve HTTPS at this `ADDRESS`, such as :443; each domain that has links gets a certificate")
	flags.StringSliceVar(&https.Domains, "https-domain", nil,
		"a further `NAME` that gets a certificate, for links without a domain; repeatable")
	flags.StringVar(&https.Folder, "certs", "certs", "the `DIR` that keeps certificates and their keys")
	flags.StringVar(&https.Email, "acme-email", "", "the `ADDRESS` of your account with the issuer of certificates")
	flags.StringVar(&https.Directory, "acme-directory", certs.LetsEncrypt,
		"the `URL` of the issuer, whose terms of service --https accepts")
	flags.StringVar(&https.CertFile, "tls-cert", "", "serve HTTPS with this PEM certificate `FILE`, and order none")
	flags.StringVar(&https.KeyFile, "tls-key", "", "the PEM `FILE` of its key")
}
