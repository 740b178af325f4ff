// Package standard lists the plugins of the turnout binary.
package standard

import (
	"github.com/turnout-edge/turnout/rules/stdvars"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/plugins/clickfile"
	"github.com/turnout-edge/turnout/runtime/plugins/files"
	"github.com/turnout-edge/turnout/runtime/plugins/fleet"
	"github.com/turnout-edge/turnout/runtime/plugins/geoip"
	"github.com/turnout-edge/turnout/runtime/plugins/kafka"
	"github.com/turnout-edge/turnout/runtime/plugins/password"
)

// Plugins returns a fresh set, for one server or command.
func Plugins() []runtime.Plugin {
	fleetLinks, originSink := fleet.Plugins()
	return []runtime.Plugin{
		geoip.Plugin(),
		{Name: "device", Provider: stdvars.Devices{}},
		files.Plugin(),
		fleetLinks,
		password.Plugin(),
		clickfile.Plugin(),
		clickfile.StdoutPlugin(),
		kafka.Plugin(),
		originSink,
	}
}
