package cmd

import (
	"fmt"
	"io"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/origin/export"
	"github.com/turnout-edge/turnout/rules/report"
)

func (a *app) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "export [FOLDER]",
		Short:   "Write the origin's links as a link file, as several in a new folder, or as a backup",
		Example: "  turnout export > links.yaml\n  turnout export links/\n  turnout export --backup links.backup",
		Args:    needs(0, 1, "at most one folder, or with --backup one file; without one, it writes to standard output"),
	}
	connect := originClient(command, "")
	flags := command.Flags()
	flags.String("owner", "", "only the links of this `OWNER`")
	flags.String("domain", "", "only the links on this `DOMAIN`")
	asBackup := flags.Bool("backup", false, "write one file for apply --restore: a consistent snapshot, with owners")
	force := flags.Bool("force", false, "with --backup, replace a backup that has links even by one that has none")
	command.RunE = func(command *cobra.Command, args []string) error {
		if *asBackup && flags.Changed("owner") {
			return usagef("a backup holds every owner's links, so it takes no --owner")
		}
		if *asBackup && len(args) == 1 && args[0] == "-" {
			args = nil
		}
		origin, err := connect()
		if err != nil {
			return err
		}
		defer origin.Close()
		filter := url.Values{}
		for _, name := range []string{"owner", "domain"} {
			if f := flags.Lookup(name); f.Changed {
				filter.Set(name, f.Value.String())
			}
		}
		var links int
		switch ctx := command.Context(); {
		case *asBackup:
			err = origin.Backup(ctx, filter, func(from io.Reader) (err error) {
				if len(args) == 0 {
					_, err = export.CopyBackup(a.stdout, from)
				} else {
					links, err = export.SaveBackup(args[0], from, *force)
				}
				return err
			})
		case len(args) == 0:
			err = export.Write(a.stdout, origin.Links(ctx, filter))
		default:
			links, err = export.ToFolder(args[0], origin.Links(ctx, filter))
		}
		if err == nil && len(args) > 0 {
			fmt.Fprintf(a.stdout, "Wrote %s to %s.\n", report.Count(links, "link"), args[0])
		}
		return err
	}
	return command
}
