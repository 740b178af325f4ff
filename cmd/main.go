// Package cmd is the turnout command line. A custom binary calls Main with its
// own plugins.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/internal/base/version"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/runtime"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// errReported ends a command that has already printed its findings.
var errReported = errors.New("findings were reported")

// Main runs the command line with these plugins, and exits.
func Main(plugins ...runtime.Plugin) {
	a := &app{plugins: plugins, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(a.run(context.Background(), os.Args[1:]))
}

// app is one run of the command line.
type app struct {
	plugins        []runtime.Plugin
	stdin          io.Reader
	stdout, stderr io.Writer
	log            *slog.Logger
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "turnout",
		Short:         "Smart links as code: write redirect rules in YAML, test them, and serve them",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Write links:", []*cobra.Command{a.checkCommand(), a.testCommand(), a.evalCommand(), a.diffCommand()}},
		{"Serve links:", []*cobra.Command{
			a.serveCommand(), a.originCommand(), a.applyCommand(), a.logCommand(), a.revertCommand(), a.exportCommand(),
			a.blockCommand(), a.unblockCommand(), a.eraseCommand(),
		}},
		{"Count clicks:", []*cobra.Command{a.ingestCommand(), a.statsCommand()}},
		{"Tools:", []*cobra.Command{
			a.initCommand(), a.importCommand(), a.playCommand(), a.schemaCommand(), a.varsCommand(),
			a.hashPasswordCommand(), a.qrCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(a.versionCommand())
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, topic []string) error {
			_, _, err := root.Find(topic)
			return err
		}
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(*cobra.Command, []string) error {
			return usagef("name a shell: bash, zsh, fish or powershell")
		}
	}
	return root
}

func (a *app) run(ctx context.Context, args []string) int {
	a.log = slog.New(slog.NewTextHandler(a.stderr, nil))
	root := a.root()
	began := false // an error before the command begins is a usage error
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := a.applySettings(command); err != nil {
			return err
		}
		if _, isServer := command.Annotations[serverMark]; isServer {
			a.respectMemoryLimit()
		}
		err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		began = err == nil
		return err
	}
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	_, located := errors.AsType[linkfile.Errors](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
	case !began || errors.Is(err, runtime.ErrUsage):
		fmt.Fprintf(a.stderr, "turnout: %v\nSee '%s --help'.\n", err, command.CommandPath())
		return exitUsage
	case located:
		fmt.Fprintln(a.stderr, err)
	default:
		fmt.Fprintln(a.stderr, "turnout:", err)
	}
	return exitFailed
}

// usagef returns an error that exits with 2.
func usagef(format string, args ...any) error {
	return fmt.Errorf("%w: %s", runtime.ErrUsage, fmt.Sprintf(format, args...))
}

// needs checks the number of arguments, and says what they are; most may be -1.
func needs(least, most int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("%s takes %s", command.Name(), what)
		}
		return nil
	}
}

var needsPaths = needs(1, -1, "one or more link files or folders")
