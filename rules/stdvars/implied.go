package stdvars

import (
	"cmp"

	"github.com/turnout-edge/turnout/rules/visitor/useragent"
)

// usualDevice has the device that a system most often runs on.
var usualDevice = map[string]string{
	"ios": "mobile", "android": "mobile",
	"windows": "desktop", "macos": "desktop", "linux": "desktop", "chromeos": "desktop",
}

// safariSystem has the system under Safari on each device.
var safariSystem = map[string]string{"mobile": "ios", "tablet": "ios", "desktop": "macos"}

// implied returns what a real visitor would bring along with the values that a test pins.
func implied(pinned useragent.Info) useragent.Info {
	var info useragent.Info
	switch pinned.Browser {
	case "samsung":
		info.OS = "android"
	case "safari":
		info.OS = safariSystem[pinned.Device]
	}
	info.Device = usualDevice[cmp.Or(pinned.OS, info.OS)]
	if pinned.InApp != "" {
		info.Device = cmp.Or(info.Device, "mobile")
		info.Browser = "other"
	}
	return info
}

// Implies reports whether a test that pins these variables gives a value to the named one.
func Implies(given map[string]string, name string) bool {
	info := implied(useragent.Info{
		Device: given["device"], OS: given["os"], Browser: given["browser"], InApp: given["in_app"],
	})
	return name == "device" && info.Device != "" || name == "os" && info.OS != "" ||
		name == "browser" && info.Browser != ""
}
