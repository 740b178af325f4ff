package useragent

import "strings"

// Hints holds the raw values of the Sec-CH-UA, Sec-CH-UA-Mobile,
// Sec-CH-UA-Platform and Sec-CH-UA-Form-Factors headers.
type Hints struct{ Brands, Mobile, Platform, FormFactors string }

// refine corrects what the User-Agent said, which browsers freeze or disguise.
func (h Hints) refine(info *Info) {
	h.refineBrowser(info)
	if info.Device == tv || info.Device == console {
		return // hints have no words for these
	}
	// A phone or tablet that asks for the desktop site sends a desktop User-Agent.
	disguised := info.Device == desktop && info.OS != android
	if system := h.system(); system != "" {
		info.OS = system
	}
	switch factors := truncate(h.FormFactors); {
	case strings.Contains(factors, `"Tablet"`):
		info.Device = tablet
	case strings.Contains(factors, `"Mobile"`):
		info.Device = mobile
	case info.Device != "" && !disguised:
		// The hints below only repeat whether the User-Agent says "Mobile".
	case h.Mobile == "?1":
		info.Device = mobile
	case info.OS == android || info.OS == ios:
		if h.Mobile == "?0" {
			info.Device = tablet
		}
	case info.OS != "" && info.OS != other, strings.Contains(factors, `"Desktop"`):
		info.Device = desktop
	}
}

func (h Hints) system() string {
	switch strings.Trim(truncate(h.Platform), `" `) {
	case "Android":
		return android
	case "iOS":
		return ios
	case "Windows":
		return windows
	case "macOS":
		return macos
	case "Linux":
		return linux
	case "Chrome OS", "Chromium OS", "ChromeOS":
		return chromeos
	case "Fuchsia":
		return other
	}
	return ""
}

// refineBrowser reads a list such as `"Chromium";v="128", "Brave";v="128"`.
func (h Hints) refineBrowser(info *Info) {
	for rest := truncate(h.Brands); ; {
		open := strings.IndexByte(rest, '"')
		length := strings.IndexByte(rest[open+1:], '"')
		if open < 0 || length < 0 {
			return
		}
		brand := rest[open+1 : open+1+length]
		rest = rest[open+length+2:]
		switch brand {
		case "HeadlessChrome":
			info.Bot = true
		case "Android WebView":
			if info.InApp == "" && info.Browser != other {
				info.InApp, info.Browser = other, other
			}
		case "Google Chrome":
			if info.Browser == "" {
				info.Browser = chrome
			}
		case "Microsoft Edge":
			info.Browser = edge
		case "Opera", "Opera GX", "OperaMobile":
			info.Browser = opera
		case "Samsung Internet":
			info.Browser = samsung
		case "Brave", "Vivaldi", "YaBrowser", "DuckDuckGo", "Whale":
			info.Browser = other
		}
	}
}
