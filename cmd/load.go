package cmd

import (
	"context"
	"errors"

	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/runtime"
)

// withHost runs job with the plugins started, so that it can evaluate rules.
func (a *app) withHost(ctx context.Context, job func(*runtime.Host) error) error {
	host, err := runtime.Open(ctx, a.plugins, runtime.Options{Log: a.log, Stdout: a.stdout})
	if err != nil {
		return err
	}
	return errors.Join(job(host), host.Close(ctx))
}

// load loads link files with the plugins' variables, and opens nothing.
func (a *app) load(paths []string) (*linkfile.Set, error) {
	compiler, err := runtime.Compiler(a.plugins)
	if err != nil {
		return nil, err
	}
	return linkfile.Loader{Compiler: compiler}.Load(paths...)
}
