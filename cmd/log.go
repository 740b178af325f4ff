package cmd

import (
	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/origin/history"
	"github.com/turnout-edge/turnout/rules/report"
	"github.com/turnout-edge/turnout/runtime"
)

// screenOfRevisions keeps the newest revisions in sight at a terminal.
const screenOfRevisions = 10

func (a *app) logCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "log [LINK]",
		Short: "Show who changed the origin's links, when and why",
		Long: "List the origin's revisions, newest first. With LINK, list those that changed that link,\n" +
			"and who each of them sent somewhere else.",
		Example: "  turnout log\n  turnout log go.example.com/app --json",
		Args:    needs(0, 1, "at most one link, as SLUG or HOST/SLUG"),
	}
	connect := originClient(command, "")
	flags := command.Flags()
	asJSON := flags.Bool("json", false, "print JSON")
	limit := flags.Int("limit", 0, "show only the newest `N`; 0 is all, the default except at a terminal")
	author := flags.String("author", "", "show only what the token of this `NAME` did")
	candidates := linkArgument(command)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if *limit < 0 {
			return usagef("--limit is 0 or more")
		}
		if len(args) == 0 && flags.Changed("domain") {
			return usagef("--domain says where a LINK is; name one")
		}
		reader := history.Reader{Limit: *limit, Author: *author}
		if !flags.Changed("limit") && isTerminal(a.stdout) {
			reader.Limit = screenOfRevisions
		}
		if reader.Compiler, err = runtime.Compiler(a.plugins); err != nil {
			return err
		}
		origin, err := connect()
		if err != nil {
			return err
		}
		defer origin.Close()
		reader.Origin = origin
		var log history.Log
		if len(args) == 0 {
			log, err = reader.All(command.Context())
		} else {
			log, err = reader.Of(command.Context(), candidates(args[0]))
		}
		if err != nil {
			return err
		}
		if *asJSON {
			return log.Write(a.stdout, report.JSON)
		}
		return log.Write(a.stdout, report.Text)
	}
	return a.evaluates(command)
}
