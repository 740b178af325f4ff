package cmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/clicks/quality"
	"github.com/turnout-edge/turnout/clicks/stats"
)

// statsGCPercent trades some time for memory: the counts stay, and all else is garbage at once.
const statsGCPercent = 25

type statsFlags struct {
	stats.Request
	source      statsSource
	conversions string
	unused      []string
}

func (a *app) statsCommand() *cobra.Command {
	var f statsFlags
	var format, interval *choice
	var asJSON, asCSV bool
	var limit int
	command := &cobra.Command{
		Use:   "stats [FILE...]",
		Short: "Count clicks and visitors, from click files, a click store or an origin",
		Long: "Count clicks and visitors. A FILE is a click file, which may be gzipped or - for standard input, or a click store.\n" +
			"With no source, it is clicks.db if the folder has one, else clicks.jsonl and the files that serve rotated from it.",
		Example: "  turnout stats\n  turnout stats clicks.jsonl* --link app --by country,os --since 7d\n" +
			"  turnout stats --link 'spring-*' --conversions orders.csv --format html > report.html\n" +
			"  turnout stats --origin https://origin.example.com --token-file token --json",
		// This runs before settings apply, so the command line wins over a URL from the environment.
		Args: func(command *cobra.Command, files []string) error { return f.source.noteGiven(command.Flags(), files) },
		RunE: func(command *cobra.Command, _ []string) error {
			f.Interval = interval.value
			f.Format = format.value
			if asJSON {
				f.Format = stats.JSON
			} else if asCSV {
				f.Format = stats.CSV
			}
			if command.Flags().Changed("limit") {
				f.Limit = &limit
			}
			f.source.hasOrigin = command.Flags().Changed("origin")
			return a.stats(command.Context(), f)
		},
	}
	f.source.connect = originClient(command, "")
	command.Flags().Lookup("origin").DefValue = ""
	flags := command.Flags()
	flags.StringVar(&f.source.clickHouse, "clickhouse", "", clickHouseUsage)
	flags.StringArrayVar(&f.Links, "link", nil, "count only this `SLUG`, or HOST/SLUG, where * is any text; repeatable")
	flags.StringArrayVar(&f.Tags, "tag", nil, "count only links with this `TAG`; repeatable")
	flags.StringVar(&f.conversions, "conversions", "",
		"a CSV `FILE` with the click_id, and perhaps the value, of each conversion")
	flags.StringArrayVar(&f.unused, "unused", nil, "list the links in `PATH` that had no click; repeatable")
	f.RepeatWindow = flags.Duration("repeat-window", quality.DefaultWindow, "except in ClickHouse, "+repeatWindowUsage)
	flags.StringSliceVar(&f.By, "by", nil, "show only these `BREAKDOWNS`: "+strings.Join(stats.Breakdowns, ", "))
	flags.StringVar(&f.Since, "since", "",
		"count from `WHEN`: an age such as 24h or 7d, or a date or time such as 2027-03-01")
	flags.StringVar(&f.Until, "until", "", "count up to `WHEN`; a bare date includes its day")
	flags.StringVar(&f.Timezone, "timezone", "UTC", "the `ZONE` of the chart, and of dates without an offset")
	flags.BoolVar(&f.IncludeBots, "include-bots", false, "count bots too")
	flags.IntVar(&limit, "limit", 0,
		"show the top `N` of each breakdown, or 0 for all (default 10 in text and html, else all)")
	interval = choiceFlag(command, "interval", "the step of the chart over time", stats.Intervals...)
	format = choiceFlag(command, "format", "how to print", stats.Formats...)
	flags.BoolVar(&asJSON, "json", false, "short for --format json")
	flags.BoolVar(&asCSV, "csv", false, "short for --format csv")
	command.MarkFlagsMutuallyExclusive("format", "json", "csv")
	command.MarkFlagsMutuallyExclusive("unused", "conversions")
	command.MarkFlagsMutuallyExclusive("unused", "by")
	_ = command.RegisterFlagCompletionFunc("by",
		cobra.FixedCompletions(stats.Breakdowns, cobra.ShellCompDirectiveNoFileComp)) // it exists
	secretSettings(command, "clickhouse")
	return command
}

func (a *app) stats(ctx context.Context, f statsFlags) error {
	query, err := f.Query()
	if fault, ok := errors.AsType[*stats.FieldError](err); ok {
		return usagef("--%s: %s", strings.ReplaceAll(fault.Field, "_", "-"), fault.Message)
	}
	count, err := a.counter(f.source)
	if err != nil {
		return err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(statsGCPercent))
	if len(f.unused) > 0 {
		return a.listUnused(ctx, f, query, count)
	}
	var sales *os.File
	if f.conversions != "" {
		if sales, err = openConversions(f.conversions, f.source.files); err != nil {
			return err
		}
		defer sales.Close()
	}
	printed, err := count(ctx, f.Request, sales)
	if err != nil {
		return err
	}
	for _, remark := range printed.ConversionRemarks {
		fmt.Fprintf(a.stderr, "turnout: %s: %s\n", f.conversions, remark)
	}
	for _, remark := range printed.Remarks {
		fmt.Fprintf(a.stderr, "turnout: %s\n", remark)
	}
	_, err = io.WriteString(a.stdout, printed.Output)
	return err
}

func (a *app) listUnused(ctx context.Context, f statsFlags, query *stats.Query, count counter) error {
	if f.Format == stats.HTML {
		return usagef("--unused prints text, json or csv")
	}
	set, err := a.load(f.unused)
	if err != nil {
		return err
	}
	printed, err := count(ctx, f.ForUnused(), nil)
	if err != nil {
		return err
	}
	var clicked stats.Clicked
	if err := json.Unmarshal([]byte(printed.Output), &clicked); err != nil {
		return err
	}
	unused := stats.FindUnused(set, query, clicked)
	switch f.Format {
	case stats.JSON:
		return unused.WriteJSON(a.stdout)
	case stats.CSV:
		return unused.WriteCSV(a.stdout)
	}
	return unused.WriteText(a.stdout)
}

func openConversions(path string, clickFiles []string) (*os.File, error) {
	if path == "-" {
		if slices.Contains(clickFiles, "-") {
			return nil, usagef("standard input can hold the clicks or the conversions, not both")
		}
		return os.Stdin, nil
	}
	file, err := os.Open(path) //nolint:gosec // the user names the file
	if err != nil {
		return nil, fmt.Errorf("--conversions: %w", err)
	}
	return file, nil
}
