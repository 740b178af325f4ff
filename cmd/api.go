package cmd

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/embedded"
)

// offerAPI gives serve the flag --api, which runs an origin inside it. Call it after the
// plugins' flags are declared: a plugin that has a flag of one of these names keeps it.
func (a *app) offerAPI(command *cobra.Command) {
	if !slices.ContainsFunc(a.plugins, func(p runtime.Plugin) bool { return p.Name == "fleet" }) {
		return
	}
	f := &originFlags{listenFlag: "--api", tlsFlags: "--api-tls"}
	own := pflag.NewFlagSet("", pflag.PanicOnError)
	own.StringVar(&f.listen, "api", "",
		"keep the links in a database, and serve the API for apply and further POPs at this private `ADDRESS`")
	own.StringVar(&f.db, "db", "sqlite:turnout.db", "with --api, sqlite:PATH or the `URL` of a PostgreSQL database")
	own.StringVar(&f.cert, "api-tls-cert", "", "serve the API over TLS, with this PEM certificate `FILE`")
	own.StringVar(&f.key, "api-tls-key", "", "the PEM `FILE` of its key")
	f.accessFlags(own)
	command.Flags().AddFlagSet(own)
	secretSettings(command, "db", "read-token")
	command.Example += "\n  turnout serve --https :443 --listen :80 --api 127.0.0.1:8090 --token-file token"

	command.PreRunE = func(command *cobra.Command, paths []string) error {
		if f.listen != "" {
			command.SetContext(embedded.With(command.Context(), f.embed))
			return checkAPI(f.listen, command.Flags(), paths)
		}
		// It is no error, since a POP may share its environment with an origin.
		for _, name := range []string{"db", "tokens", "history", "api-tls-cert"} {
			if own.Changed(name) {
				a.log.Warn("--" + name + " has no effect without --api")
			}
		}
		return nil
	}
}

func checkAPI(address string, flags *pflag.FlagSet, paths []string) error {
	_, port, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return usagef("--api %s: write HOST:PORT, such as 127.0.0.1:8090", address)
	case len(paths) > 0:
		return usagef("with --api, links come from the database; leave out %s, and send it with turnout apply", paths[0])
	case textOf(flags, "origin") != "":
		return usagef("links come from one place; give either --api or --origin")
	}
	for _, name := range []string{"listen", "https", "admin"} {
		if _, other, _ := net.SplitHostPort(textOf(flags, name)); other == port && port != "0" {
			return usagef("--api needs a port of its own, and --%s has %s", name, port)
		}
	}
	return nil
}

// textOf returns the value of a flag, or "" if there is no such flag.
func textOf(flags *pflag.FlagSet, name string) string {
	text, _ := flags.GetString(name)
	return text
}

// embed is an embedded.Start.
func (f *originFlags) embed(
	ctx context.Context,
	host *runtime.Host,
	shared embedded.Settings,
) (embedded.Origin, error) {
	f.Token = shared.Token
	f.L2TTL = shared.L2TTL
	f.redisCA = shared.RedisCA
	if shared.Redis != "" {
		f.redis = []string{shared.Redis}
	}
	if err := f.check(); err != nil {
		return embedded.Origin{}, err
	}
	running, stop := context.WithCancel(ctx)
	started := make(chan *service.Local)
	ended := make(chan error, 1)
	go func() {
		ended <- f.open(running, host, func(origin *service.Service, listener net.Listener, config *tls.Config) error {
			logAPI(host, listener, config)
			host.OnReadiness(origin.Degraded)
			started <- origin.Local(processName(listener))
			err := origin.Serve(running, listener, config)
			if running.Err() == nil {
				host.Log.Error("the API's port failed; links still serve", "error", err)
				<-running.Done() // the database stays open for them
			}
			return err
		})
	}()
	select {
	case err := <-ended:
		stop()
		return embedded.Origin{}, err
	case local := <-started:
		return embedded.Origin{Local: local, Stop: func() error {
			stop()
			return <-ended
		}}, nil
	}
}

func logAPI(host *runtime.Host, listener net.Listener, config *tls.Config) {
	host.Log.Info("the API is open", "api", listener.Addr().String(), "tls", config != nil)
	if address, ok := listener.Addr().(*net.TCPAddr); ok && config == nil && !address.IP.IsLoopback() {
		host.Log.Warn("other machines can reach the API, and tokens travel unencrypted; " +
			"keep its port private, or give --api-tls-cert")
	}
}

// processName is the same after a restart, and differs between servers that run at once.
func processName(listener net.Listener) string {
	machine, _ := os.Hostname() // without one, the address still tells a machine's servers apart
	sum := sha256.Sum256([]byte(machine + " " + listener.Addr().String()))
	return fmt.Sprintf("%x", sum[:5])
}
