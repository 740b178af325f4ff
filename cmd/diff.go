package cmd

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/diff"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/report"
	"github.com/turnout-edge/turnout/runtime"
)

func (a *app) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show which visitors a change sends somewhere else",
		Long: "Compare what two link files or folders do. Each difference comes with a request that shows it.\n" +
			"Exits 0 only if every request is proved to get the same answer.",
		Example: "  turnout diff old.yaml links.yaml\n  turnout diff base/links links --clicks clicks.jsonl --format markdown",
		Args:    needs(2, 2, "the old and the new link file or folder"),
	}
	flags := command.Flags()
	asJSON := flags.Bool("json", false, "print JSON")
	asMarkdown := flags.Bool("markdown", false, "print Markdown, for a pull request")
	format := choiceFlag(command, "format", "how to print the differences", report.Text, report.JSON, report.Markdown)
	command.MarkFlagsMutuallyExclusive("json", "markdown", "format")
	logs := flags.StringArray("clicks", nil, "count the clicks in this `FILE` that would have gone elsewhere; repeatable")
	present := nowFlag(command)
	command.RunE = func(_ *cobra.Command, paths []string) error {
		if *asJSON {
			format.value = report.JSON
		} else if *asMarkdown {
			format.value = report.Markdown
		}
		result, err := a.diff(paths[0], paths[1], *logs, present.Time)
		if err != nil {
			return err
		}
		if err := (report.Diff{Result: result, Eval: evalArguments(flags, paths[1])}).Write(a.stdout,
			format.value); err != nil ||
			result.Equal() {
			return err
		}
		return errReported
	}
	return a.evaluates(command)
}

func (a *app) diff(oldPath, newPath string, logs []string, present time.Time) (*diff.Result, error) {
	compiler, err := runtime.Compiler(a.plugins)
	if err != nil {
		return nil, err
	}
	before, oldErr := loadLinks(compiler, oldPath)
	after, newErr := loadLinks(compiler, newPath)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	result := diff.Compare(compiler, before, after, present)
	if len(logs) > 0 {
		err = result.Replay(func(visit func(diff.Click)) (int, error) {
			return clicklog.Read(logs, func(e *clicks.Event) { visit(e.ForDiff()) })
		})
	}
	return result, err
}

func loadLinks(compiler *rules.Compiler, path string) ([]*rules.Link, error) {
	set, err := linkfile.Loader{Compiler: compiler}.Load(path)
	if err != nil {
		return nil, err
	}
	links := make([]*rules.Link, len(set.Entries))
	for i, entry := range set.Entries {
		links[i] = entry.Link
	}
	return links, nil
}

// evalArguments repeats for turnout eval the files that say how to evaluate.
func evalArguments(flags *pflag.FlagSet, path string) []string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	arguments := []string{path}
	flags.Visit(func(f *pflag.Flag) {
		if slices.Contains([]string{"config", "geoip"}, f.Name) {
			arguments = append(arguments, "--"+f.Name, f.Value.String())
		}
	})
	return arguments
}
