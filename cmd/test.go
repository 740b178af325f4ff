package cmd

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/internal/report"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/ruletest"
	"github.com/turnout-edge/turnout/runtime"
)

func (a *app) testCommand() *cobra.Command {
	command := &cobra.Command{Use: "test PATH...", Short: "Run the tests in link files", Args: needsPaths}
	run := command.Flags().String("run", "", "run only the tests whose \"LINK: NAME\" matches this `REGEXP`")
	verbose := command.Flags().BoolP("verbose", "v", false, "list the tests that pass too")
	format := choiceFlag(command, "format", "how to print the results", report.Text, report.JSON, report.JUnit, report.GitHub)
	command.RunE = func(command *cobra.Command, paths []string) error {
		filter, err := regexp.Compile(*run)
		if err != nil {
			return usagef("--run: %v", err)
		}
		return a.withHost(command.Context(), func(host *runtime.Host) error {
			outcome, err := runTests(host, paths, filter)
			if err != nil {
				return err
			}
			outcome.Verbose = *verbose
			if err := outcome.Write(a.stdout, format.value); err != nil || outcome.Passed() {
				return err
			}
			return errReported
		})
	}
	return a.evaluates(command)
}

func runTests(host *runtime.Host, paths []string, filter *regexp.Regexp) (report.Tests, error) {
	set, err := linkfile.Loader{Compiler: host.Compiler}.Load(paths...)
	if faults, located := errors.AsType[linkfile.Errors](err); located {
		return report.Tests{Errors: faults}, nil
	} else if err != nil {
		return report.Tests{}, err
	}
	if len(set.Tests) == 0 {
		return report.Tests{}, errors.New("no tests found; add some under a link's tests, as `turnout init` shows")
	}
	cases := slices.DeleteFunc(slices.Clone(set.Tests), func(c linkfile.Case) bool {
		return !filter.MatchString(ruletest.Name(c)) && (c.Test.Name == "" || !filter.MatchString(c.Test.Name))
	})
	if len(cases) == 0 {
		return report.Tests{}, fmt.Errorf("no tests found: none of the %d matches --run %s", len(set.Tests), filter)
	}
	return report.Tests{Results: ruletest.Run(set.Compiler, set.Table, cases)}, nil
}
