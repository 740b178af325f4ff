package cmd

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/rules/coverage"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/report"
	"github.com/turnout-edge/turnout/rules/ruletest"
	"github.com/turnout-edge/turnout/runtime"
)

func (a *app) testCommand() *cobra.Command {
	command := &cobra.Command{Use: "test PATH...", Short: "Run the tests in link files", Args: needsPaths}
	run := command.Flags().String("run", "", "run only the tests whose \"LINK: NAME\" matches this `REGEXP`")
	verbose := command.Flags().BoolP("verbose", "v", false, "list the tests that pass too")
	measure := command.Flags().Bool("coverage", false,
		"list the rules, variants and defaults that no test reaches, each with a test that does")
	minimum := command.Flags().Float64("min-coverage", 0,
		"fail if the tests reach less than this `PERCENT`; implies --coverage")
	format := choiceFlag(command, "format", "how to print the results", report.Text, report.JSON, report.JUnit,
		report.GitHub)
	command.RunE = func(command *cobra.Command, paths []string) error {
		filter, err := regexp.Compile(*run)
		if err != nil {
			return usagef("--run: %v", err)
		}
		if math.IsNaN(*minimum) || *minimum < 0 || *minimum > 100 {
			return usagef("--min-coverage is a percentage from 0 to 100")
		}
		return a.withHost(command.Context(), func(host *runtime.Host) error {
			outcome, err := runTests(host, paths, filter, *measure || command.Flags().Changed("min-coverage"))
			if err != nil && outcome.Coverage == nil {
				return err
			}
			outcome.Verbose = *verbose
			outcome.MinCoverage = *minimum
			if err := errors.Join(err, outcome.Write(a.stdout, format.value)); err != nil || outcome.Passed() {
				return err
			}
			return errReported
		})
	}
	return a.evaluates(command)
}

func runTests(host *runtime.Host, paths []string, filter *regexp.Regexp, measure bool) (report.Tests, error) {
	set, err := linkfile.Loader{Compiler: host.Compiler}.Load(paths...)
	if faults, located := errors.AsType[linkfile.Errors](err); located {
		return report.Tests{Errors: faults}, nil
	} else if err != nil {
		return report.Tests{}, err
	}
	cases := slices.DeleteFunc(slices.Clone(set.Tests), func(c linkfile.Case) bool {
		return !filter.MatchString(ruletest.Name(c)) && (c.Test.Name == "" || !filter.MatchString(c.Test.Name))
	})
	if len(cases) == 0 && len(set.Tests) > 0 {
		return report.Tests{}, fmt.Errorf("no tests found: none of the %d matches --run %s", len(set.Tests), filter)
	}
	outcome := report.Tests{Results: ruletest.Run(set.Compiler, set.Table, cases)}
	if measure { // with no tests at all, it offers the first ones
		outcome.Coverage = coverage.Measure(set, outcome.Results, time.Now())
	}
	if len(cases) == 0 {
		return outcome, errors.New("no tests found; add some under a link's tests, as `turnout init` shows")
	}
	return outcome, nil
}
