// Package useragent tells what a visitor is using, and whether it is a person,
// from the User-Agent header and client hints.
package useragent

import (
	"strings"

	mssola "github.com/mssola/useragent"

	"github.com/turnout-edge/turnout/internal/base/memo"
)

// Info describes a client. Its strings come from the vocabularies below, never
// from the input, and are empty when unknown.
type Info struct {
	Device, OS, Browser, InApp string
	Bot                        bool
	Monitor                    bool // a bot that checks uptime or links
	Preview                    bool // a bot that draws a link's preview
}

const (
	mobile  = "mobile"
	tablet  = "tablet"
	desktop = "desktop"
	tv      = "tv"
	console = "console"

	ios      = "ios"
	android  = "android"
	windows  = "windows"
	macos    = "macos"
	linux    = "linux"
	chromeos = "chromeos"

	chrome  = "chrome"
	safari  = "safari"
	firefox = "firefox"
	edge    = "edge"
	samsung = "samsung"
	opera   = "opera"

	other = "other"
)

// The values that Info's Device, OS, Browser and InApp can take.
var (
	Devices  = []string{mobile, tablet, desktop, tv, console}
	Systems  = []string{ios, android, windows, macos, linux, chromeos, other}
	Browsers = []string{chrome, safari, firefox, edge, samsung, opera, other}
	Apps     = appNames()
)

const (
	// maxLength bounds the cost of a parse and the size of a remembered key.
	maxLength  = 512
	remembered = 8192
)

var known = memo.New[Info](remembered)

// Detect describes the client. It keeps no reference to its arguments, and
// does not allocate for a User-Agent that it remembers.
func Detect(userAgent string, hints Hints) Info {
	var info Info
	if userAgent != "" {
		info = known.Get(truncate(userAgent), parse)
	}
	if hints != (Hints{}) {
		hints.refine(&info)
	}
	return info
}

func truncate(header string) string { return header[:min(len(header), maxLength)] }

func parse(userAgent string) Info {
	if strings.TrimSpace(userAgent) == "" {
		return Info{}
	}
	c := scan(userAgent)
	parsed := mssola.New(userAgent)

	var info Info
	info.OS = c.system(parsed)
	info.Device = c.device(info.OS, parsed)
	if info.OS == "" && info.Device != "" {
		info.OS = other
	}
	info.Bot = c.isBot(info)
	if info.Bot {
		info.Monitor = c.isMonitor()
		info.Preview = namesPreviewer(userAgent)
	} else {
		info.InApp = c.inApp(info.OS)
	}
	info.Browser = c.browser(info, parsed)
	return info
}
