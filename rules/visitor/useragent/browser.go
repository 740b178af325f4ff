package useragent

import (
	"strings"

	mssola "github.com/mssola/useragent"
)

func (c *clues) inApp(system string) string {
	switch {
	case c.app != 0:
		return apps[c.app-1].name
	case c.has(otherBrowser | edgeBrowser | operaBrowser | firefoxBrowser | chromeBrowser | samsungBrowser):
		return "" // a browser may be built on a web view
	case system == android && c.has(webView),
		system == ios && !c.has(saysSafari) && strings.Contains(c.text, "applewebkit"):
		return other
	}
	return ""
}

// browser goes by our own clues first, because the library takes many browsers for Chrome or Safari.
func (c *clues) browser(info Info, parsed *mssola.UserAgent) string {
	switch {
	case info.InApp != "", c.has(otherBrowser):
		return other
	case c.has(edgeBrowser):
		return edge
	case c.has(samsungBrowser):
		return samsung
	case c.has(operaBrowser):
		return opera
	case c.has(chromeBrowser):
		return chrome
	case c.has(firefoxBrowser):
		return firefox
	}
	switch name, _ := parsed.Browser(); {
	case name == "Chrome", name == "Chromium":
		return chrome
	case name == "Firefox":
		return firefox
	case name == "Edge":
		return edge
	case name == "Safari" && c.has(saysSafari) && (info.OS == ios || info.OS == macos):
		return safari
	}
	return other
}
