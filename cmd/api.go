package cmd

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/runtime"
)

// offerAPI gives serve the flag --api, which runs an origin inside it. Call it after the
// plugins' flags are declared: a plugin that has a flag of one of these names keeps it.
func (a *app) offerAPI(command *cobra.Command, options *runtime.Options) {
	if !slices.ContainsFunc(a.plugins, func(p runtime.Plugin) bool { return p.Name == "fleet" }) {
		return
	}
	f := &originFlags{listenFlag: "--api", tlsFlags: "--api-tls"}
	own := pflag.NewFlagSet("", pflag.PanicOnError)
	own.StringVar(&f.listen, "api", "",
		"keep the links in a database, and serve the console and the API at this private `ADDRESS`")
	own.StringVar(&f.db, "db", "sqlite:turnout.db", "with --api, sqlite:PATH or the `URL` of a PostgreSQL database")
	own.StringVar(&f.cert, "api-tls-cert", "", "serve the API over TLS, with this PEM certificate `FILE`")
	own.StringVar(&f.key, "api-tls-key", "", "the PEM `FILE` of its key")
	f.accessFlags(own)
	command.Flags().AddFlagSet(own)
	secretSettings(command, "db", "click-db", "read-token", "pop-token", "oidc-client-secret")
	command.Example += "\n  turnout serve --https :443 --listen :80 --api 127.0.0.1:8090 --token-file token"

	command.PreRunE = func(command *cobra.Command, paths []string) error {
		if f.listen != "" {
			f.takeFleetFlags(command.Flags())
			options.LocalOrigin = func(ctx context.Context, host *runtime.Host) (origin.Local, error) {
				return f.startLocal(ctx, host, a.stderr)
			}
			switch hasStore := f.clickStore() != ""; {
			case hasStore && !given(command.Flags(), "clicks"):
				options.Clicks = []string{"origin"}
			case !hasStore && slices.Contains(options.Clicks, "origin"):
				return usagef("--clicks origin needs a click store; name one with --click-db")
			}
			return checkAPI(f.listen, command.Flags(), paths)
		}
		// It is no error, since a POP may share its environment with an origin.
		for _, name := range []string{"db", "click-db", "tokens", "history", "api-tls-cert", "oidc-issuer"} {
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
	if f := flags.Lookup(name); f != nil {
		return f.Value.String()
	}
	return ""
}

// takeFleetFlags gives the origin the values of the flags that it shares with the fleet plugin.
func (f *originFlags) takeFleetFlags(flags *pflag.FlagSet) {
	f.Token = textOf(flags, "token")
	f.L2TTL, _ = timetext.ParseAge(textOf(flags, "l2-ttl")) // the flag has checked it
	f.redisCA = textOf(flags, "redis-ca")
	if redis := textOf(flags, "redis"); redis != "" {
		f.redis = []string{redis}
	}
}

// localOrigin is the origin of serve --api.
type localOrigin struct {
	*service.Local
	opened *openedOrigin
	stop   context.CancelFunc
	ended  chan error
}

// startLocal opens an origin and begins to serve its API. If it was given no token, it prints a link to sign in with.
func (f *originFlags) startLocal(ctx context.Context, host *runtime.Host, out io.Writer) (origin.Local, error) {
	var tokenFile string
	database, err := sqlitefile.PathOf(f.db)
	if err == nil && strings.HasPrefix(f.db, sqlitefile.Scheme) && f.Token == "" && f.tokens == "" {
		if f.Token, tokenFile, err = ownToken(database); err != nil {
			return nil, err
		}
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	opened, err := f.open(ctx, host)
	if err != nil {
		return nil, err
	}
	logAPI(host, opened.listener, opened.tls)
	if tokenFile != "" {
		fmt.Fprintf(out, "\nSign in to the console with this link. It works once, for 10 minutes:\n\n  %s%s\n\n"+
			"After that, sign in with the token in the file %s.\n\n", opened.consoleAddress(), opened.console.Invite(f.Token), tokenFile)
	}
	host.OnReadiness(opened.service.Degraded)
	running, stop := context.WithCancel(ctx)
	local := &localOrigin{opened.service.Local(processName(host, opened.listener)), opened, stop, make(chan error, 1)}
	go func() {
		err := opened.serve(running)
		if running.Err() == nil {
			host.Log.Error("the API's port failed; links still serve", "error", err)
		}
		local.ended <- err
	}()
	return local, nil
}

// Close finishes the API's requests, and closes the database.
func (l *localOrigin) Close() error {
	defer l.opened.close()
	l.stop()
	return <-l.ended
}

func logAPI(host *runtime.Host, listener net.Listener, config *tls.Config) {
	host.Log.Info("the API is open", "api", listener.Addr().String(), "tls", config != nil)
	if address, ok := listener.Addr().(*net.TCPAddr); ok && config == nil && !address.IP.IsLoopback() {
		host.Log.Warn("other machines can reach the API, and tokens travel unencrypted; " +
			"keep its port private, or give --api-tls-cert")
	}
}

// processName is the same after a restart, and differs between servers that run at once.
func processName(host *runtime.Host, listener net.Listener) string {
	machine, _ := os.Hostname() // without one, the address still tells a machine's servers apart
	name := machine + " " + listener.Addr().String()
	if host.SharePort {
		// Servers that share the API's address differ in their admin ports, if they name any.
		name += " " + host.Admin
		if host.Admin == "" || strings.HasSuffix(host.Admin, ":0") {
			name += " " + strconv.Itoa(os.Getpid())
		}
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%x", sum[:5])
}
