package cmd

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/console"
	"github.com/turnout-edge/turnout/rules/report"
	"github.com/turnout-edge/turnout/runtime"
)

func (a *app) playCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "play [PATH...]",
		Short: "Try links on any visitor, in a browser",
		Example: "  turnout play links.yaml\n  turnout play links.yaml --clicks clicks.jsonl\n" +
			"  turnout play --origin https://origin.example.com --token-file read.token",
		Args: playArguments,
	}
	flags := command.Flags()
	listen := flags.String("listen", "127.0.0.1:8070", "a loopback `ADDRESS`; port 0 takes a free one")
	clickFiles := flags.StringArray("clicks", nil, "show each rule's share of the clicks in this `FILE`; repeatable")
	clickHouse := flags.String("clickhouse", "", clickHouseUsage)
	secretSettings(command, "clickhouse")
	connect := originClient(command, "")
	origin := flags.Lookup("origin")
	origin.Usage = "in place of files, browse the links of the origin at this `URL`"
	origin.DefValue = ""
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 && !origin.Changed {
			return usagef("play takes one or more link files or folders, or --origin")
		}
		address, err := loopbackAddress(*listen)
		if err != nil {
			return err
		}
		traffic, err := a.playTraffic(command.Context(), *clickFiles, *clickHouse)
		if err != nil {
			return err
		}
		running, release := untilStopped(command.Context())
		defer release()
		return a.withHost(command.Context(), func(host *runtime.Host) error {
			if len(paths) > 0 {
				ground, err := console.Open(host.Compiler, paths)
				if err != nil {
					return err
				}
				return a.play(running, ground, traffic, address)
			}
			client, err := connect()
			if err != nil {
				return err
			}
			defer client.Close()
			ground, err := console.OpenOrigin(running, host.Compiler, client, origin.Value.String())
			if err != nil {
				return err
			}
			return a.play(running, ground, traffic, address)
		})
	}
	return a.evaluates(command)
}

// playArguments runs before settings apply, so files win over a URL from the environment.
func playArguments(command *cobra.Command, paths []string) error {
	flags := command.Flags()
	if len(paths) > 0 && flags.Changed("origin") {
		return errors.New("give link files or --origin, not both")
	}
	if flags.Changed("clicks") && given(flags, "clickhouse") {
		return errors.New("give --clicks or --clickhouse, not both")
	}
	// A server's config file may name secrets that are not on this machine. Those not needed stay unread.
	if len(paths) > 0 {
		ignoreSecret(flags, "token")
	}
	if flags.Changed("clicks") {
		ignoreSecret(flags, "clickhouse")
	}
	return nil
}

func ignoreSecret(flags *pflag.FlagSet, name string) {
	flags.Lookup(name).Annotations = nil
	flags.Lookup(name + fileSuffix).Annotations = nil
}

func loopbackAddress(listen string) (string, error) {
	host, port, err := net.SplitHostPort(listen)
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if err != nil || !console.IsLoopback(host) {
		return "", usagef("--listen %q: the playground shows every link to whoever reaches it, "+
			"so it takes only a loopback address, such as 127.0.0.1:8070", listen)
	}
	return net.JoinHostPort(host, port), nil
}

// playTraffic returns nil if there are no clicks to show.
func (a *app) playTraffic(
	ctx context.Context,
	files []string,
	clickHouseURL string,
) (traffic console.Traffic, err error) {
	switch {
	case len(files) > 0:
		var skipped int
		traffic, skipped, err = console.TrafficOnce(ctx, stats.Files(files))
		if skipped > 0 {
			fmt.Fprintf(a.stderr, "turnout: skipped %s that held no click\n", report.Count(skipped, "line"))
		}
	case clickHouseURL != "":
		source, err := clickHouseSource(clickHouseURL)
		if err != nil {
			return nil, err
		}
		traffic = console.LiveTraffic(source)
	}
	return traffic, err
}

// play serves the playground until running ends, and then closes it.
func (a *app) play(
	running context.Context, ground *console.Playground, traffic console.Traffic, address string,
) error {
	defer ground.Close(running)
	ground.Traffic = traffic
	listener, err := new(net.ListenConfig).Listen(running, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	server := &http.Server{Handler: ground.Handler(), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(running, func() { _ = server.Close() })()
	fmt.Fprintf(a.stdout, "The playground is at http://%s/ and follows your edits. Ctrl-C ends it.\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
