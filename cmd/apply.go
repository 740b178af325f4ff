package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/apply"
	"github.com/turnout-edge/turnout/origin/export"
	"github.com/turnout-edge/turnout/origin/history"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// applyGCPercent keeps an apply's peak memory near what it holds. Most of that is
// text, which the collector need not scan, so collecting more often costs little.
const applyGCPercent = 35

// everyLink is the value of a bare --overwrite.
const everyLink = "<all>"

func (a *app) applyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "apply PATH...",
		Short: "Test link files, and store them at the origin, all or nothing",
		Example: "  turnout apply --prune --max-deletes 20 --wait --message \"Spring sale\" links/\n" +
			"  turnout apply --restore links.backup",
	}
	write := addWriteFlags(command, "store even what a live POP would not understand")
	var files apply.Files
	flags := command.Flags()
	flags.BoolVar(&files.Prune, "prune", false, "delete the owner's links that the files no longer hold")
	flags.BoolVar(&files.Adopt, "adopt", false, "take over links that have another owner")
	flags.StringVar(&files.Owner, "owner", "files", "the `NAME` that these links are stored under")
	overwrite := flags.StringArray("overwrite", nil,
		"undo what the API or a revert did to a link, given as --overwrite=`LINK`; repeatable, or bare for all")
	flags.Lookup("overwrite").NoOptDefVal = everyLink
	restore := flags.String("restore", "",
		"put back exactly what this `FILE` from export --backup holds; - is standard input")
	command.Args = func(command *cobra.Command, paths []string) error {
		if !flags.Changed("restore") {
			return needsPaths(command, paths)
		}
		if len(paths) > 0 || slices.ContainsFunc([]string{"prune", "adopt", "owner", "overwrite"}, flags.Changed) {
			return errors.New("--restore puts back every link of a backup with its owner, and deletes the others, " +
				"so it takes no link files, --prune, --adopt, --owner or --overwrite")
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, paths []string) error {
		if files.Owner == api.Owner || files.Owner == "" {
			return usagef("--owner is any name but %q, which marks the links that the API made", api.Owner)
		}
		for _, name := range *overwrite {
			if name == "" {
				return usagef("--overwrite= names no link; write --overwrite=LINK, or a bare --overwrite for all")
			}
			files.Overwrite.All = files.Overwrite.All || name == everyLink
			files.Overwrite.Links = append(files.Overwrite.Links, history.Candidates(name)...)
		}
		files.Paths = paths
		ctx := command.Context()
		return a.write(ctx, write, func(job *apply.Job) (int64, error) {
			if flags.Changed("restore") {
				return a.restore(ctx, job, *restore)
			}
			return a.apply(ctx, job, files)
		})
	}
	return a.evaluates(command)
}

func (a *app) apply(ctx context.Context, job *apply.Job, files apply.Files) (revision int64, err error) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(applyGCPercent)
	}
	if files.Set, err = (linkfile.Loader{Compiler: job.Compiler, KeepJSON: true}).Load(files.Paths...); err != nil {
		if i := slices.IndexFunc(files.Paths, export.IsBackup); i >= 0 {
			err = fmt.Errorf("%s is a backup, not a link file; put it back with apply --restore", files.Paths[i])
		}
		return 0, err
	}
	for _, entry := range files.Set.Entries {
		if err := job.Compiler.Lacks(entry.Link); err != nil {
			a.log.Warn("a link cannot be evaluated here, and will be a 503 at any POP that lacks the same", "link",
				entry.Link.String(), "error", err)
			break
		}
	}
	return job.Apply(ctx, files)
}

func (a *app) restore(ctx context.Context, job *apply.Job, path string) (int64, error) {
	from := a.stdin
	if path != "-" {
		file, err := os.Open(path) //nolint:gosec // the user names the file
		if err != nil {
			return 0, err
		}
		defer file.Close()
		from = file
	}
	data, err := export.ReadBackup(path, from)
	if err != nil {
		return 0, err
	}
	return job.Restore(ctx, data)
}
