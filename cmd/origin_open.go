package cmd

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/console"
	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
	"github.com/turnout-edge/turnout/internal/base/tlsfile"
	"github.com/turnout-edge/turnout/origin/httpapi"
	"github.com/turnout-edge/turnout/origin/postgres"
	"github.com/turnout-edge/turnout/origin/rediscache"
	"github.com/turnout-edge/turnout/origin/service"
	"github.com/turnout-edge/turnout/origin/sqlite"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/tokens"
	"github.com/turnout-edge/turnout/runtime"
)

// regionTimeout allows for a Redis on another continent.
const regionTimeout = 2 * time.Second

// openedOrigin is an origin with all that its flags name.
type openedOrigin struct {
	service  *service.Service
	handler  *httpapi.Handler
	console  *console.Console
	listener net.Listener
	tls      *tls.Config // nil without a certificate
	closers  []func()
}

// serve answers on the origin's port until ctx ends.
func (o *openedOrigin) serve(ctx context.Context) error {
	return o.handler.Serve(ctx, o.listener, o.tls)
}

func (o *openedOrigin) close() {
	for _, release := range slices.Backward(o.closers) {
		release()
	}
}

func (f *originFlags) open(ctx context.Context, host *runtime.Host) (*openedOrigin, error) {
	pages, err := f.console.options(f.tokens != "")
	if err != nil {
		return nil, err
	}
	watching, stop := context.WithCancel(ctx)
	o := &openedOrigin{closers: []func(){stop}}
	if err := f.openParts(watching, host, o); err != nil {
		o.close()
		return nil, err
	}
	f.Compiler = host.Compiler
	f.Log = host.Log
	f.Metrics = host.Metrics
	o.service = service.New(f.Options)
	o.handler = httpapi.New(o.service)
	pages.Origin, pages.API = o.service, o.handler
	_, pages.PublicPort, _ = net.SplitHostPort(host.Listen) // an origin by itself has none
	o.console = console.Mount(pages)
	return o, nil
}

func (f *originFlags) openParts(ctx context.Context, host *runtime.Host, o *openedOrigin) (err error) {
	if f.tokens != "" {
		if f.Tokens, err = tokens.Watch(ctx, f.tokens, host.Log); err != nil {
			return fmt.Errorf("--tokens: %w", err)
		}
		host.OnReload(f.Tokens.Confirm)
	}
	roots, err := tlsfile.Roots(f.redisCA)
	if err != nil {
		return fmt.Errorf("--redis-ca: %w", err)
	}
	for _, address := range f.redis {
		region, err := rediscache.Open(address, roots, regionTimeout, host.Log)
		if err != nil {
			return usagef("--redis: %v", err)
		}
		o.closers = append(o.closers, func() { _ = region.Close() })
		f.Regions = append(f.Regions, region)
	}
	if f.cert != "" {
		pair, err := tlsfile.Watch(ctx, f.cert, f.key, host.Log)
		if err != nil {
			return fmt.Errorf("%s-cert: %w", f.tlsFlags, err)
		}
		host.OnReload(pair.Confirm)
		o.tls = pair.Config()
	}
	database, err := openDatabase(ctx, f.db, host.Log)
	if err != nil {
		return err
	}
	o.closers = append(o.closers, database.Close)
	f.Store = database
	if url := f.clickStore(); url != "" {
		if f.Clicks, err = clickstore.Open(ctx, url); err != nil {
			return fmt.Errorf("--click-db: %w", err)
		}
		o.closers = append(o.closers, func() {
			if err := f.Clicks.Close(); err != nil {
				host.Log.Warn("the click store was not closed cleanly", "error", err)
			}
		})
	}
	if o.listener, err = host.ListenPrivate(ctx, f.listen); err != nil {
		return fmt.Errorf("%s: %w", f.listenFlag, err)
	}
	o.closers = append(o.closers, func() { _ = o.listener.Close() })
	return nil
}

type closableStore interface {
	store.Store
	Close()
}

func openDatabase(ctx context.Context, url string, log *slog.Logger) (database closableStore, err error) {
	if strings.HasPrefix(url, sqlitefile.Scheme) {
		database, err = sqlite.Open(ctx, url, log)
	} else {
		database, err = postgres.Open(ctx, url, log)
	}
	switch {
	case errors.Is(err, postgres.ErrBadURL):
		return nil, usagef("--db: %v; for a file, write sqlite:PATH", err)
	case errors.Is(err, sqlitefile.ErrBadURL):
		return nil, usagef("--db: %v", err)
	case err != nil:
		return nil, err
	}
	return database, nil
}
