package cmd

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/internal/condition"
	"github.com/turnout-edge/turnout/runtime"
)

// stopTimeout fits within the 30 seconds that Kubernetes allows by default.
const stopTimeout = 25 * time.Second

// gcPercent is half of Go's default. Redirects make no garbage, so collecting
// sooner costs little, and --l1-size allows for this much.
const gcPercent = 50

func (a *app) serveCommand() *cobra.Command {
	var options runtime.Options
	var proxies []string
	command := &cobra.Command{
		Use:   "serve PATH... | serve --origin URL",
		Short: "Serve redirects",
		Long:  "Serve redirects. Edits to the link files go live without a restart.\nEach flag is also TURNOUT_<FLAG>, and a key in the --config file.",
		Example: "  turnout serve links.yaml\n  turnout serve links/ --listen :80 --trusted-proxy 10.0.0.0/8\n" +
			"  turnout serve --origin https://origin.example.com --token-file token --redis redis://127.0.0.1 --pop fra",
		RunE: func(command *cobra.Command, paths []string) (err error) {
			options.Paths, options.Log, options.Stdout = paths, a.log, a.stdout
			if options.TrustedProxies, err = parseProxies(proxies); err != nil {
				return err
			}
			return a.serve(command.Context(), options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Listen, "listen", ":8080", "the public `ADDRESS`")
	flags.StringVar(&options.Admin, "admin", "127.0.0.1:8081", "the `ADDRESS` for health, readiness and metrics")
	flags.StringVar(&options.POP, "pop", "local", "the `NAME` of this point of presence, in rules, clicks and metrics")
	flags.StringSliceVar(&proxies, "trusted-proxy", []string{"127.0.0.0/8", "::1/128"},
		"a `CIDR` whose X-Forwarded-For is believed, or none; repeatable")
	flags.StringArrayVar(&options.Clicks, "clicks", []string{"file:clicks.jsonl"},
		"a `SINK` for clicks: file:PATH, stdout, kafka://HOST:PORT/TOPIC or none; repeatable")
	a.pluginFlags(command, func(runtime.Plugin) bool { return true })
	serverSettings(command)
	return command
}

func parseProxies(written []string) ([]netip.Prefix, error) {
	var networks []netip.Prefix
	for _, text := range written {
		if text = strings.TrimSpace(text); text == "none" || text == "" {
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

func (a *app) serve(ctx context.Context, options runtime.Options) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	signal.Ignore(syscall.SIGPIPE) // a closed pipe behind --clicks stdout must not end the server
	running, release := untilStopped(ctx)
	defer release()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}

	server, err := runtime.Start(running, a.plugins, options)
	if err != nil {
		return err
	}
	a.log.Info("serving", "listen", server.Addr(), "admin", server.AdminAddr(), "pop", options.POP)
	for err == nil && running.Err() == nil {
		select {
		case <-hangups:
			server.Reload()
		case <-server.Done():
			err = errors.New("the public port closed")
		case <-running.Done():
		}
	}
	release()
	a.log.Info("stopping")
	stopping, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	return errors.Join(err, server.Stop(stopping))
}

// untilStopped returns a context that SIGINT or SIGTERM ends. Once it is
// released, a second signal ends the process at once.
func untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}
