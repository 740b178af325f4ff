package cmd

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/rules/analysis"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/online"
	"github.com/turnout-edge/turnout/rules/report"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check PATH...",
		Short: "Find errors and likely mistakes in link files",
		Args:  needsPaths,
	}
	strict := command.Flags().Bool("strict", false, "fail on warnings too, except that a link has expired")
	format := choiceFlag(command, "format", "how to print the findings", report.Text, report.JSON, report.GitHub)
	present := nowFlag(command)
	flags := command.Flags()
	isOnline := flags.Bool("online", false, "request each destination, and fail on the dead ones")
	checker := online.Checker{Network: online.System(), Progress: a.stderr}
	flags.BoolVar(&checker.AllowPrivate, "allow-private", false,
		"let --online request private, loopback and link-local addresses")
	flags.DurationVar(&checker.Timeout, "timeout", 5*time.Minute, "how long --online may take in all")
	flags.DurationVar(&checker.RequestTimeout, "request-timeout", 10*time.Second,
		"how long --online waits for one answer")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		for _, name := range []string{"allow-private", "timeout", "request-timeout"} {
			if flags.Changed(name) && !*isOnline {
				return usagef("--%s needs --online", name)
			}
		}
		if checker.Timeout <= 0 || checker.RequestTimeout <= 0 {
			return usagef("--timeout and --request-timeout must be above zero, such as 30s")
		}
		set, err := a.load(paths)
		faults, located := errors.AsType[linkfile.Errors](err)
		if err != nil && !located {
			return err
		}
		findings := report.Findings{Errors: faults}
		if set != nil {
			findings.Links = len(set.Entries)
			findings.Warnings = analysis.CheckAt(set, present.Time)
			if *isOnline {
				checker.Check(command.Context(), set, &findings)
			}
		}
		if err := findings.Write(a.stdout, format.value); err != nil {
			return err
		}
		matters := func(d linkfile.Diagnostic) bool { return !d.Harmless }
		if len(findings.Errors) > 0 || *strict && slices.ContainsFunc(findings.Warnings, matters) {
			return errReported
		}
		return nil
	}
	return a.evaluates(command)
}
