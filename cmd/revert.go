package cmd

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/origin/apply"
)

func (a *app) revertCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "revert REV",
		Short: "Undo one of the origin's revisions",
		Long: "Store a new revision that puts back the links that revision REV changed, with their owners.\n" +
			"Their tests run first. It is refused if one of those links has changed since.",
		Example: "  turnout revert 42 --dry-run\n  turnout revert 42 --wait --message \"The prune was a mistake\"",
		Args:    needs(1, 1, "the number of one revision, as turnout log shows it"),
	}
	write := addWriteFlags(command,
		"undo later changes to those links too, and store what a live POP would not understand")
	command.RunE = func(command *cobra.Command, args []string) error {
		revision, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil || revision < 1 {
			return usagef("%q is not the number of a revision; turnout log lists them", args[0])
		}
		ctx := command.Context()
		return a.write(ctx, write, func(job *apply.Job) (int64, error) { return job.Revert(ctx, revision) })
	}
	return a.evaluates(command)
}
