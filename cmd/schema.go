package cmd

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/rules/report"
	"github.com/turnout-edge/turnout/rules/schema"
	"github.com/turnout-edge/turnout/runtime"
)

func (a *app) schemaCommand() *cobra.Command {
	return a.evaluates(&cobra.Command{
		Use:     "schema",
		Short:   "Print the link file's JSON Schema, for editors",
		Example: "  turnout schema > " + schemaFile,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.writeSchema(a.stdout) },
	})
}

func (a *app) writeSchema(w io.Writer) error {
	compiler, err := runtime.Compiler(a.plugins)
	if err != nil {
		return err
	}
	return report.WriteJSON(w, schema.For(compiler.Variables()))
}
