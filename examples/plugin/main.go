// Command turnout-intranet is Turnout with one more plugin.
package main

import (
	"github.com/turnout-edge/turnout/cmd"
	"github.com/turnout-edge/turnout/runtime/plugins/standard"

	"example.com/turnout-intranet/intranet"
)

func main() { cmd.Main(append(standard.Plugins(), intranet.Plugin(intranet.Config{}))...) }
