package useragent

import (
	"slices"
	"strings"
)

// isBot relies on how programs write their User-Agents more than on their
// names, since new ones appear every day. The library's verdict is not used: it
// misses half of them, and takes phones made by Google for crawlers.
func (c *clues) isBot(info Info) bool {
	switch {
	case c.has(robot):
		return true
	case c.isOffice() && !c.has(botTraits):
		return false
	case info.OS == "": // a person's software names its platform
		return true
	case c.has(saysCompatible) &&
		!c.has(oldBrowser|otherBrowser|operaBrowser|otherPhoneSystem|otherDesktopSystem|television|gameConsole):
		return true
	case strings.Contains(c.text, "http://"), strings.Contains(c.text, "https://"):
		return true
	case c.app != 0, c.has(nativeApp | television | gameConsole):
		// These add the names of products, makers and carriers, which can be anything.
		return false
	}
	return c.has(automation|monitoring|contactAddress) || c.isGoogleService() || c.endsInServiceName(info.OS)
}

// isOffice matches the requests that Office makes for a click, and not its probes for a document server.
func (c *clues) isOffice() bool {
	return containsAny(c.text, "ms-office", "msoffice", "microsoft office") && !strings.Contains(c.text, "discovery")
}

// browserProducts are the last products of the common browsers' own User-Agents.
var browserProducts = []string{"safari", "firefox", "chrome", "edge", "edg", "edga", "edgios"}

// endsInServiceName matches a whole browser's User-Agent and then a name that is not known.
// Browsers and apps that add their names give a version, as in "Vivaldi/6.8". Services mostly do not.
// A comment in brackets is left alone, as it often names a build of the browser.
func (c *clues) endsInServiceName(system string) bool {
	slash := strings.LastIndexByte(c.text, '/')
	if slash < 0 || c.inApp(system) != "" || c.has(otherBrowser) {
		return false
	}
	product := c.text[strings.LastIndexByte(c.text[:slash], ' ')+1 : slash]
	_, name, _ := strings.Cut(c.text[slash:], " ")
	if !slices.Contains(browserProducts, product) || strings.ContainsAny(name, ".(") {
		return false
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(word string) bool {
		_, known := vocabulary[word]
		return known
	})
}

// isGoogleService matches "Google-Read-Aloud" and "(KHTML, like Gecko; Google
// Page Speed)", but no phone or app of Google's.
func (c *clues) isGoogleService() bool {
	return containsAny(c.text, "google-", "-google", "gecko; google") && !strings.Contains(c.model, "google")
}

func (c *clues) isMonitor() bool {
	return c.has(monitoring) || containsAny(c.text, "link check", "link-check", "health check", "health-check")
}
