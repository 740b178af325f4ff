package cmd

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/rules/importers"
)

func (a *app) importCommand() *cobra.Command {
	formats := importers.Formats()
	var options importers.Options
	var columns []string
	command := &cobra.Command{
		Use:   "import FORMAT FILE...",
		Short: "Turn another service's export into a link file",
		Long: "Writes a link file to standard output. FORMAT is one of " + strings.Join(formats,
			", ") + "; the FILE - is standard input.\n" +
			"Whatever cannot be carried over is listed with its line and reason, and the exit code is then 1.",
		Example: "  turnout import csv export.csv > links.yaml\n  turnout import bitly page-*.json > links.yaml",
		Args:    needs(2, -1, "a format ("+strings.Join(formats, ", ")+") and one or more files"),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return formats, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveDefault
		},
		RunE: func(_ *cobra.Command, args []string) error {
			format := strings.ToLower(args[0])
			for _, column := range columns {
				meaning, heading, _ := strings.Cut(column, "=")
				options.Columns = append(options.Columns,
					importers.Column{Meaning: strings.ToLower(strings.TrimSpace(meaning)), Heading: heading})
			}
			if err := options.Check(format); err != nil {
				return usagef("%v", err)
			}
			return a.importFiles(options, format, args[1:])
		},
	}
	command.Flags().StringArrayVar(&columns, "column", nil,
		"name a CSV file's column, as `MEANING=HEADING`; repeatable. MEANING is "+strings.Join(importers.Meanings(), ", "))
	command.Flags().StringVar(&options.Domain, "domain", "", "the `HOST` of links that the input gives none")
	return command
}

func (a *app) importFiles(options importers.Options, format string, names []string) error {
	files := make([]importers.File, len(names))
	for i, name := range names {
		files[i] = (importers.File{Name: "stdin", Content: a.stdin})
		if name == "-" {
			continue
		}
		file, err := os.Open(name) //nolint:gosec // the user names the file
		if err != nil {
			return err
		}
		defer file.Close()
		files[i] = importers.File{Name: name, Content: file}
	}
	result, err := options.Import(a.stdout, format, files...)
	if err != nil {
		return err
	}
	messages := bufio.NewWriter(a.stderr)
	defer messages.Flush()
	for _, loss := range result.Losses {
		fmt.Fprintln(messages, loss)
	}
	for _, note := range result.Notes {
		fmt.Fprintln(messages, "note:", note)
	}
	if len(result.Losses) > 0 {
		fmt.Fprintf(messages, "links imported: %d; not carried over: %d\n", result.Links, countLines(result.Losses))
		return errReported
	}
	fmt.Fprintf(messages, "links imported: %d\n", result.Links)
	return nil
}

// countLines counts a line of the input once, however much it lost.
func countLines(losses []importers.Loss) int {
	lines := map[importers.Loss]bool{}
	for _, loss := range losses {
		lines[importers.Loss{File: loss.File, Line: loss.Line}] = true
	}
	return len(lines)
}
