package cmd

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/report"
	"github.com/turnout-edge/turnout/runtime"
)

// listedValues is how many of a variable's values the table has room for.
const listedValues = 40

type vocabularyEntry struct {
	Name   string     `json:"name"`
	Type   rules.Type `json:"type"`
	Doc    string     `json:"doc"`
	Values []string   `json:"values,omitempty"`
}

var otherVocabulary = []vocabularyEntry{
	{Name: `query("k")`, Type: rules.Text, Doc: "a query parameter, decoded"},
	{Name: `has_query("k")`, Type: rules.Bool, Doc: "whether the query has that key, even without a value"},
	{Name: `header("k")`, Type: rules.Text, Doc: "a request header"},
	{Name: `cookie("k")`, Type: rules.Text, Doc: "a cookie, decoded"},
	{
		Name: "bucket",
		Type: rules.Number,
		Doc:  "from 0 up to 100; it picks a split's variant. Tests pin it, and conditions cannot read it",
	},
}

func (a *app) varsCommand() *cobra.Command {
	command := &cobra.Command{Use: "vars", Short: "List the variables that rules can read", Args: cobra.NoArgs}
	asJSON := command.Flags().Bool("json", false, "print JSON, with every allowed value")
	command.RunE = func(*cobra.Command, []string) error {
		compiler, err := runtime.Compiler(a.plugins)
		if err != nil {
			return err
		}
		var entries []vocabularyEntry
		for _, v := range compiler.Variables() {
			if v.Min != v.Max {
				v.Doc += fmt.Sprintf(", %d to %d", v.Min, v.Max)
			}
			entries = append(entries, vocabularyEntry{v.Name, v.Type, v.Doc, v.Values})
		}
		entries = append(entries, otherVocabulary...)
		if *asJSON {
			return report.WriteJSON(a.stdout, entries)
		}
		table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		for _, entry := range entries {
			if len(entry.Values) > 0 && len(entry.Values) <= listedValues {
				entry.Doc += ": " + strings.Join(entry.Values, ", ")
			}
			fmt.Fprintf(table, "%s\t%s\t%s\n", entry.Name, entry.Type, entry.Doc)
		}
		return table.Flush()
	}
	return a.evaluates(command)
}
