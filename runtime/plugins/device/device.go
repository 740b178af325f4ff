// Package device brings the variables device, os, browser, in_app and bot, from
// the User-Agent and client hints.
package device

import (
	"github.com/turnout-edge/turnout/rules/stdvars"
	"github.com/turnout-edge/turnout/runtime"
)

// Plugin returns the plugin.
func Plugin() runtime.Plugin { return runtime.Plugin{Name: "device", Provider: stdvars.Devices{}} }
