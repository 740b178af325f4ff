package cmd

import (
	"context"
	"errors"
	"flag"
	"slices"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/runtime"
)

// markedSecret is the value of a flag that was passed to runtime.MarkSecret.
type markedSecret interface{ SecretValue() flag.Value }

// secretByName keeps plugins from before runtime.MarkSecret working: their flags
// were secret if they had one of these names. Do not add to it.
var secretByName = []string{"token", "read-token", "db", "redis", "kafka", "clickhouse", "clicks"}

// pluginFlags adds the flags of the chosen plugins, as settings.
func (a *app) pluginFlags(command *cobra.Command, chosen func(runtime.Plugin) bool) {
	declared := flag.NewFlagSet("", flag.PanicOnError)
	for _, plugin := range a.plugins {
		if plugin.Flags != nil && chosen(plugin) {
			plugin.Flags(declared)
		}
	}
	var names, secrets []string
	declared.VisitAll(func(f *flag.Flag) {
		names = append(names, f.Name)
		value, marked := f.Value.(markedSecret)
		if marked {
			f.Value = value.SecretValue() // pflag looks at the value's own type
		}
		if marked || slices.Contains(secretByName, f.Name) {
			secrets = append(secrets, f.Name)
		}
	})
	command.Flags().AddGoFlagSet(declared)
	settings(command, names...)
	secretSettings(command, secrets...)
}

// evaluates gives a command the flags of the plugins that bring variables.
func (a *app) evaluates(command *cobra.Command) *cobra.Command {
	a.pluginFlags(command, func(p runtime.Plugin) bool { return p.Provider != nil })
	return command
}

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
