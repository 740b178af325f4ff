package cmd

import (
	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/origin/api"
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
	domain := flags.String("domain", "", "the link's `DOMAIN`, so that all of LINK is its slug")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if *limit < 0 {
			return usagef("--limit is 0 or more")
		}
		if len(args) == 0 && flags.Changed("domain") {
			return usagef("--domain says where a LINK is; name one")
		}
		reader := history.Reader{Limit: *limit}
		if !flags.Changed("limit") && isTerminal(a.stdout) {
			reader.Limit = screenOfRevisions
		}
		if reader.Compiler, err = runtime.Compiler(a.plugins); err != nil {
			return err
		}
		if reader.Origin, err = connect(); err != nil {
			return err
		}
		defer reader.Origin.Close()
		var log history.Log
		switch ctx := command.Context(); {
		case len(args) == 0:
			log, err = reader.All(ctx)
		case flags.Changed("domain"):
			log, err = reader.Of(ctx, history.OrPatterns(api.ID{Domain: *domain, Slug: args[0]}))
		default:
			log, err = reader.Of(ctx, history.Candidates(args[0]))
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
