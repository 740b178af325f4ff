package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/clicks/conversions"
	"github.com/turnout-edge/turnout/clicks/quality"
	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/rules/report"
)

const (
	formatCSV  = "csv"
	formatHTML = "html"
	// statsGCPercent trades some time for memory: the counts stay, and all else is garbage at once.
	statsGCPercent = 25
	// tableRows is how many rows a breakdown shows in a terminal or a page, unless told.
	tableRows = 10
	// shownSplits is higher, since each split is a test whose verdict somebody waits for.
	shownSplits = 100
)

type statsFlags struct {
	clickHouse, since, until, zone string
	conversions                    string
	repeatWindow                   time.Duration
	unused, tags                   []string
	links, by                      []string
	includeBots, json, csv         bool
	limit, splitLimit              int
	format, interval               *choice
}

func (a *app) statsCommand() *cobra.Command {
	var f statsFlags
	command := &cobra.Command{
		Use:   "stats [FILE...]",
		Short: "Count clicks and visitors, from click files or from ClickHouse",
		Long: "Count clicks and visitors, from click files or from ClickHouse.\n" +
			"A FILE may be gzipped, or - for standard input.\n" +
			"With no source, it is clicks.jsonl and the files that serve rotated from it.",
		Example: "  turnout stats\n  turnout stats clicks.jsonl* --link app --by country,os --since 7d\n" +
			"  turnout stats --link 'spring-*' --conversions orders.csv --format html > report.html\n" +
			"  turnout stats --clickhouse http://localhost:8123 --json",
		// This runs before settings apply, so files win over a URL from the environment.
		Args: func(command *cobra.Command, files []string) error {
			if len(files) > 0 && given(command.Flags(), "clickhouse") {
				return errors.New("give click files or --clickhouse, not both")
			}
			return nil
		},
		RunE: func(command *cobra.Command, files []string) error {
			f.splitLimit = f.limit
			if !command.Flags().Changed("limit") && (f.output() == report.Text || f.output() == formatHTML) {
				f.limit = tableRows
				f.splitLimit = shownSplits
			}
			return a.stats(command.Context(), f, files)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.clickHouse, "clickhouse", "", clickHouseUsage)
	flags.StringArrayVar(&f.links, "link", nil, "count only this `SLUG`, or HOST/SLUG, where * is any text; repeatable")
	flags.StringArrayVar(&f.tags, "tag", nil, "count only links with this `TAG`; repeatable")
	flags.StringVar(&f.conversions, "conversions", "",
		"a CSV `FILE` with the click_id, and perhaps the value, of each conversion")
	flags.StringArrayVar(&f.unused, "unused", nil, "list the links in `PATH` that had no click; repeatable")
	flags.DurationVar(&f.repeatWindow, "repeat-window", quality.DefaultWindow, "in files, "+repeatWindowUsage)
	flags.StringSliceVar(&f.by, "by", nil, "show only these `BREAKDOWNS`: "+strings.Join(stats.Breakdowns, ", "))
	flags.StringVar(&f.since, "since", "",
		"count from `WHEN`: an age such as 24h or 7d, or a date or time such as 2027-03-01")
	flags.StringVar(&f.until, "until", "", "count up to `WHEN`; a bare date includes its day")
	flags.StringVar(&f.zone, "timezone", "UTC", "the `ZONE` of the chart, and of dates without an offset")
	flags.BoolVar(&f.includeBots, "include-bots", false, "count bots too")
	flags.IntVar(&f.limit, "limit", 0,
		"show the top `N` of each breakdown, or 0 for all (default 10 in text and html, else all)")
	f.interval = choiceFlag(command, "interval", "the step of the chart over time", stats.Intervals...)
	f.format = choiceFlag(command, "format", "how to print", report.Text, report.JSON, formatCSV, formatHTML)
	flags.BoolVar(&f.json, "json", false, "short for --format json")
	flags.BoolVar(&f.csv, "csv", false, "short for --format csv")
	command.MarkFlagsMutuallyExclusive("format", "json", "csv")
	command.MarkFlagsMutuallyExclusive("unused", "conversions")
	command.MarkFlagsMutuallyExclusive("unused", "by")
	_ = command.RegisterFlagCompletionFunc("by",
		cobra.FixedCompletions(stats.Breakdowns, cobra.ShellCompDirectiveNoFileComp)) // it exists
	secretSettings(command, "clickhouse")
	return command
}

func (f statsFlags) output() string {
	switch {
	case f.json:
		return report.JSON
	case f.csv:
		return formatCSV
	}
	return f.format.value
}

func (a *app) stats(ctx context.Context, f statsFlags, files []string) error {
	query, err := f.query()
	if err != nil {
		return err
	}
	source, err := clickSource(files, f.clickHouse)
	if err != nil {
		return err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(statsGCPercent))
	count := func(query *stats.Query) (*stats.Report, error) {
		answer, err := source(ctx, query)
		if err == nil && answer.Skipped > 0 {
			fmt.Fprintf(a.stderr, "turnout: skipped %s that held no click, first %s\n",
				report.Count(answer.Skipped, "line"), answer.FirstSkipped)
		}
		return answer, err
	}
	if len(f.unused) > 0 {
		return a.listUnused(f, *query, count)
	}
	if f.conversions != "" {
		if query.Conversions, err = readConversions(f.conversions, files); err != nil {
			return err
		}
	}
	answer, err := count(query)
	if err != nil {
		return err
	}
	if answer.IDs != nil {
		for _, remark := range answer.IDs.Remarks(true) {
			fmt.Fprintf(a.stderr, "turnout: %s: %s\n", f.conversions, remark)
		}
	}
	switch f.output() {
	case report.JSON:
		return answer.WriteJSON(a.stdout)
	case formatHTML:
		return answer.WriteHTML(a.stdout)
	case formatCSV:
		for _, name := range query.By {
			for _, caveat := range answer.Caveats(name) {
				fmt.Fprintf(a.stderr, "turnout: %s had %s\n", name, caveat)
			}
		}
		return answer.WriteCSV(a.stdout)
	}
	return answer.WriteText(a.stdout)
}

func (a *app) listUnused(f statsFlags, query stats.Query, count func(*stats.Query) (*stats.Report, error)) error {
	if f.output() == formatHTML {
		return usagef("--unused prints text, json or csv")
	}
	set, err := a.load(f.unused)
	if err != nil {
		return err
	}
	unused, err := stats.FindUnused(set, query, count)
	if err != nil {
		return err
	}
	switch f.output() {
	case report.JSON:
		return unused.WriteJSON(a.stdout)
	case formatCSV:
		return unused.WriteCSV(a.stdout)
	}
	return unused.WriteText(a.stdout)
}

func readConversions(path string, clickFiles []string) (*conversions.List, error) {
	if path == "-" {
		if slices.Contains(clickFiles, "-") {
			return nil, usagef("standard input can hold the clicks or the conversions, not both")
		}
		return conversions.Read("standard input", os.Stdin)
	}
	file, err := os.Open(path) //nolint:gosec // the user names the file
	if err != nil {
		return nil, fmt.Errorf("--conversions: %w", err)
	}
	defer file.Close()
	return conversions.Read(path, file)
}

func clickSource(files []string, clickHouseURL string) (stats.Source, error) {
	if len(files) > 0 {
		return stats.Files(files), nil
	}
	if clickHouseURL == "" {
		rotated, _ := clicklog.Rotated(clicklog.DefaultFile) // a folder that cannot be listed may still have the file
		return stats.Files(append(rotated, clicklog.DefaultFile)), nil
	}
	db, err := clickhouse.New(clickHouseURL)
	if err != nil {
		return nil, usagef("--clickhouse: %v", err)
	}
	return stats.ClickHouse(db), nil
}
