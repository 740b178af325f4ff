package cmd

import (
	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/apply"
	"github.com/turnout-edge/turnout/origin/history"
)

func (a *app) blockCommand() *cobra.Command {
	return a.takeDownCommand(api.KindBlock, &cobra.Command{
		Use:   "block LINK",
		Short: "Take one of the origin's links down",
		Long: "Have a link and its aliases answer 410 on every POP. No test stops that, and only unblock lifts it.\n" +
			"The link stays as it is written, and applies go on as before.",
		Example: "  turnout block go.example.com/promo --wait --message \"Reported as phishing\"",
	})
}

func (a *app) unblockCommand() *cobra.Command {
	return a.takeDownCommand(api.KindUnblock, &cobra.Command{
		Use:     "unblock LINK",
		Short:   "Let a blocked link answer again",
		Example: "  turnout unblock go.example.com/promo --wait",
	})
}

func (a *app) eraseCommand() *cobra.Command {
	return a.takeDownCommand(api.KindErase, &cobra.Command{
		Use:   "erase LINK",
		Short: "Delete a link for good, with its history and its clicks",
		Long: "Delete a link, its earlier versions and its clicks from the origin. This cannot be undone.\n" +
			"It cannot reach backups, link files, click files or other sinks. At a terminal it asks first.",
		Example: "  turnout erase go.example.com/k3vq7xna --wait",
	})
}

func (a *app) takeDownCommand(kind api.Kind, command *cobra.Command) *cobra.Command {
	command.Args = needs(1, 1, "one link, as SLUG or HOST/SLUG")
	write := addWaitFlags(command)
	flags := command.Flags()
	flags.BoolVar(&write.DryRun, "dry-run", false, "say which link is meant, and store nothing")
	if kind == api.KindErase {
		flags.BoolVarP(&write.yes, "yes", "y", false, "ask no question")
	}
	candidates := linkArgument(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		return a.write(
			ctx,
			write,
			func(job *apply.Job) (int64, error) { return job.TakeDown(ctx, kind, candidates(args[0])) },
		)
	}
	return a.evaluates(command)
}

// linkArgument adds --domain, and returns what finds the links that an argument may mean.
func linkArgument(command *cobra.Command) func(name string) []api.ID {
	domain := command.Flags().String("domain", "", "the link's `DOMAIN`, so that all of LINK is its slug")
	return func(name string) []api.ID {
		if command.Flags().Changed("domain") {
			return history.OrPatterns(api.ID{Domain: *domain, Slug: name})
		}
		return history.Candidates(name)
	}
}
