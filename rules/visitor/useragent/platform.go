package useragent

import (
	"strings"

	mssola "github.com/mssola/useragent"
)

// system goes from the most to the least specific claim, because User-Agents
// name the systems they imitate: Windows Phone says Android, which says Linux.
func (c *clues) system(parsed *mssola.UserAgent) string {
	switch {
	case c.has(appleOther), c.has(windowsFamily) && containsAny(c.text, "windows phone", "windows ce", "windows mobile"),
		c.has(otherPhoneSystem) && (c.model == "" || c.has(windowsFamily)):
		return other
	case c.has(chromeOSFamily):
		return chromeos
	case c.has(androidFamily) && !strings.Contains(c.text, "like android"):
		return android
	case c.has(iPhone | iPad | iOSFamily):
		return ios
	case c.has(windowsFamily):
		return windows
	case c.has(television | gameConsole):
		return other
	case c.has(mac), c.has(darwin) && c.has(pcProcessor):
		return macos
	case c.has(darwin):
		return ios
	case c.has(otherDesktopSystem), c.has(linuxFamily) && c.has(saysMobile|saysTablet):
		return other
	case c.has(linuxFamily):
		return linux
	case parsed.Platform() == "X11":
		return other
	}
	return ""
}

func (c *clues) device(system string, parsed *mssola.UserAgent) string {
	switch {
	case c.has(gameConsole):
		return console
	case system == ios:
		return c.iOSDevice()
	case system == windows, system == macos, system == chromeos, system == linux:
		return desktop
	case c.has(television):
		return tv
	case system == android:
		return c.androidDevice()
	case c.has(saysTablet):
		return tablet
	case c.has(saysMobile | otherPhoneSystem):
		return mobile
	case c.has(otherDesktopSystem), parsed.Platform() == "X11":
		return desktop
	}
	return ""
}

func (c *clues) iOSDevice() string {
	switch {
	case c.has(iPad | saysTablet):
		return tablet
	case c.has(darwin) && !c.has(iPhone):
		return ""
	}
	return mobile
}

// androidDevice prefers what the model's name says. Failing that, browsers say
// "Mobile" on phones only, while native apps say nothing and are mostly on phones.
func (c *clues) androidDevice() string {
	if device := deviceOfModel(c.model); device != "" {
		return device
	}
	if c.has(saysTablet) || c.has(saysSafari) && !c.has(saysMobile) {
		return tablet
	}
	return mobile
}
