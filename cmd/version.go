package cmd

import (
	"fmt"
	goruntime "runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/internal/base/version"
	"github.com/turnout-edge/turnout/rules/visitor/geo"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, the plugins and the date of the country database",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			names := make([]string, len(a.plugins))
			for i, plugin := range a.plugins {
				names[i] = plugin.Name
			}
			fmt.Fprintf(a.stdout, "turnout %s (%s, %s/%s)\nplugins: %s\ncountry database: %s; %s\n",
				version.String(), goruntime.Version(), goruntime.GOOS, goruntime.GOARCH,
				strings.Join(names, ", "), geo.EmbeddedDate().Format(time.DateOnly), geo.Attribution)
		},
	}
}
