package cmd

import "github.com/spf13/cobra"

func (a *app) authoringCommands() []*cobra.Command {
	return []*cobra.Command{a.checkCommand(), a.testCommand(), a.evalCommand(), a.diffCommand()}
}
