// Command turnout serves smart links, and checks and tests them before they ship.
package main

import (
	"github.com/turnout-edge/turnout/cmd"
	"github.com/turnout-edge/turnout/runtime/plugins/standard"
)

func main() { cmd.Main(standard.Plugins()...) }
