package cmd

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/turnout-edge/turnout/cache"
	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/admin"
)

type originFlags struct {
	service.Options
	console                                                consoleFlags
	db, listen, admin, cert, key, redisCA, tokens, clickDB string
	redis                                                  []string
	// listenFlag and tlsFlags name flags in errors, since serve --api has other names for them.
	listenFlag, tlsFlags string
}

func (a *app) originCommand() *cobra.Command {
	f := originFlags{listenFlag: "--listen", tlsFlags: "--tls"}
	command := &cobra.Command{
		Use:     "origin",
		Short:   "Store a fleet's links in PostgreSQL or SQLite, and serve them to POPs",
		Example: "  TURNOUT_TOKEN=... turnout origin --db postgres://turnout@db/turnout --redis redis://fra --redis redis://iad",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := f.check(); err != nil {
				return err
			}
			running, release := untilStopped(command.Context())
			defer release()
			return a.withHost(command.Context(), func(host *runtime.Host) error { return f.runAlone(running, host) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.db, "db", "", "the `URL` of the PostgreSQL database, or sqlite:PATH for a file")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8090", "the `ADDRESS` of the HTTP API and gRPC")
	flags.StringVar(&f.admin, "admin", "127.0.0.1:8091", "the `ADDRESS` for health, readiness and metrics")
	flags.StringArrayVar(&f.redis, "redis", nil, "the `URL` of a region's Redis; repeatable")
	flags.StringVar(&f.redisCA, "redis-ca", "", "a PEM `FILE` of the authority behind rediss:// servers")
	f.L2TTL = cache.Defaults().L2TTL
	flags.Var((*timetext.Age)(&f.L2TTL), "l2-ttl", "keep a written link in Redis for this long")
	flags.StringVar(&f.Token, "token", "", "the `TOKEN` that may read and write")
	f.accessFlags(flags)
	flags.StringVar(&f.cert, "tls-cert", "", "serve TLS with this PEM certificate `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the PEM `FILE` of its key")
	secretSettings(command, "db", "click-db", "redis", "token", "read-token", "pop-token", "oidc-client-secret")
	serverSettings(a.evaluates(command))
	return command
}

// accessFlags declares the flags that origin and serve --api have alike.
func (f *originFlags) accessFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.ReadToken, "read-token", "", "a `TOKEN` that may only read")
	flags.StringVar(&f.POPToken, "pop-token", "", "a `TOKEN` for POPs, which the HTTP API refuses")
	flags.StringVar(&f.tokens, "tokens", "", "a YAML `FILE` of named tokens; reloaded when it changes")
	f.console.declare(flags)
	f.History = service.DefaultHistory
	flags.Var((*timetext.Age)(&f.History), "history", "keep replaced versions of links for this long")
	flags.StringVar(&f.clickDB, "click-db", "",
		"the click store: sqlite:PATH, ClickHouse's `URL` or none (default clicks.db beside an SQLite --db, else none)")
	flags.Var(
		(*timetext.Age)(&f.ClickRetention),
		"click-retention",
		"delete clicks past this age, such as 90d; 0 keeps them",
	)
	flags.IntVar(&f.SlugLength, "slug-length", service.DefaultSlugLength, "make up slugs of `N` characters")
}

// clickStore returns its URL, or "" if there is none.
func (f *originFlags) clickStore() string {
	path, err := sqlitefile.PathOf(f.db)
	switch {
	case f.clickDB == "none":
		return ""
	case f.clickDB == "" && err == nil && strings.HasPrefix(f.db, sqlitefile.Scheme):
		return sqlitefile.Scheme + filepath.Join(filepath.Dir(path), clickstore.DefaultFile)
	}
	return f.clickDB
}

func (f *originFlags) check() error {
	switch {
	case f.Token == "" && f.tokens == "":
		return usagef("the origin does not start without a token: give --token, TURNOUT_TOKEN or --token-file, or --tokens")
	case f.Token != "" && f.Token == f.ReadToken:
		return usagef("--read-token must differ from --token")
	case f.POPToken != "" && (f.POPToken == f.Token || f.POPToken == f.ReadToken):
		return usagef("--pop-token must differ from the other tokens")
	case f.POPToken != "" && tokens.IsShort(f.POPToken):
		return usagef("--pop-token: %v", tokens.ErrShort)
	case f.Token != "" && tokens.IsShort(f.Token):
		return usagef("--token: %v", tokens.ErrShort)
	case f.ReadToken != "" && tokens.IsShort(f.ReadToken):
		return usagef("--read-token: %v", tokens.ErrShort)
	case f.db == "":
		return usagef("name the database with --db, TURNOUT_DB or --db-file")
	case (f.cert == "") != (f.key == ""):
		return usagef("%[1]s-cert and %[1]s-key go together", f.tlsFlags)
	case f.L2TTL <= 0:
		return usagef("--l2-ttl is above zero")
	case f.History <= 0:
		return usagef("--history is above zero")
	case f.ClickRetention != 0 && f.ClickRetention < 24*time.Hour: // so that 6m, meant as months, deletes nothing
		return usagef("--click-retention: write an age of a day or more, such as 90d or 52w, or 0 to keep every click")
	}
	if err := service.CheckSlugLength(f.SlugLength); err != nil {
		return usagef("--slug-length is %v", err)
	}
	return nil
}

// runAlone runs an origin that has its process, and an admin port, to itself.
func (f *originFlags) runAlone(ctx context.Context, host *runtime.Host) error {
	opened, err := f.open(ctx, host)
	if err != nil {
		return err
	}
	defer opened.close()
	defer onHangup(host.Reload)()
	if f.admin != "" {
		port, err := admin.Listen(ctx, f.admin, admin.NewMux(host.Metrics, opened.service.Readiness))
		if err != nil {
			return err
		}
		defer port.Close()
		f.admin = port.Addr()
	}
	host.Log.Info("serving", "listen", opened.listener.Addr().String(), "admin", f.admin, "tls", opened.tls != nil)
	return opened.serve(ctx)
}
