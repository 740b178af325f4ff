package useragent

import (
	"slices"
	"strings"
	"testing"
	"unsafe"
)

const (
	blink         = " AppleWebKit/537.36 (KHTML, like Gecko) "
	windowsChrome = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" + blink + "Chrome/128.0.0.0 Safari/537.36"
	linuxChrome   = "Mozilla/5.0 (X11; Linux x86_64)" + blink + "Chrome/128.0.0.0 Safari/537.36"
	macSafari     = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Safari/605.1.15"
	iPhoneWebView = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148"
	pixelWebView  = "Mozilla/5.0 (Linux; Android 14; Pixel 8 Build/AP2A; wv)" + blink + "Version/4.0 Chrome/128.0.0.0 Mobile Safari/537.36"
)

func androidChrome(model string) string {
	return "Mozilla/5.0 (Linux; Android 13; " + model + ")" + blink + "Chrome/128.0.0.0 Mobile Safari/537.36"
}

func person(device, system, browser, app string) Info {
	return Info{Device: device, OS: system, Browser: browser, InApp: app}
}

var people = map[string]Info{
	"":                               {},
	windowsChrome:                    person(desktop, windows, chrome, ""),
	windowsChrome + " Edg/128.0":     person(desktop, windows, edge, ""),
	windowsChrome + " OPR/113.0":     person(desktop, windows, opera, ""),
	windowsChrome + " Vivaldi/6.8":   person(desktop, windows, other, ""),
	linuxChrome:                      person(desktop, linux, chrome, ""),
	macSafari:                        person(desktop, macos, safari, ""),
	iPhoneWebView + " Safari/604.1":  person(mobile, ios, safari, ""),
	iPhoneWebView + " FxiOS/129":     person(mobile, ios, firefox, ""),
	iPhoneWebView:                    person(mobile, ios, other, other),
	iPhoneWebView + " [FBAN/FBIOS;]": person(mobile, ios, other, "facebook"),
	iPhoneWebView + " musical_ly_35": person(mobile, ios, other, "tiktok"),
	pixelWebView:                     person(mobile, android, other, other),

	androidChrome("K"):                          person(mobile, android, chrome, ""),
	androidChrome("K") + " SamsungBrowser/26.0": person(mobile, android, samsung, ""),
	androidChrome("CUBOT KingKong 9"):           person(mobile, android, chrome, ""),
	androidChrome("Spider Line"):                person(mobile, android, chrome, ""),
	androidChrome("motorola edge 40 pro"):       person(mobile, android, chrome, ""),
	androidChrome("2201117TY"):                  person(mobile, android, chrome, ""),
	androidChrome("Coolpad C2"):                 person(mobile, android, chrome, ""),
	androidChrome("SM-X710"):                    person(tablet, android, chrome, ""),
	androidChrome("AFTMM"):                      person(tv, android, chrome, ""),
	androidChrome("55PUS7406"):                  person(tv, android, chrome, ""),

	pixelWebView + " Instagram 345.0.0.0 Android (34/14; 420dpi; 1080x2205; Google/google; Pixel 8; shiba; shiba; en_US)": person(
		mobile,
		android,
		other,
		"instagram",
	),

	"Mozilla/5.0 (Linux; Android 10; K)" + blink + "Chrome/128.0.0.0 Safari/537.36": person(tablet, android, chrome, ""),
	"Mozilla/5.0 (X11; CrOS x86_64 14541.0.0)" + blink + "Chrome/128.0.0.0 Safari/537.36": person(desktop, chromeos,
		chrome, ""),
	"Mozilla/5.0 (Android 14; Tablet; rv:129.0) Gecko/129.0 Firefox/129.0": person(tablet, android, firefox, ""),
	"Mozilla/5.0 (iPad; CPU OS 17_5 like Mac OS X) CriOS/128.0 Mobile/15E148 Safari/604.1": person(tablet, ios, chrome,
		""),
	"Mozilla/5.0 (SMART-TV; Linux; Tizen 7.0)" + blink + "Version/7.0 TV Safari/537.36": person(tv, other, other, ""),
	"Mozilla/5.0 (PlayStation; PlayStation 5/9.60) AppleWebKit/605.1.15 Safari/605.1.15": person(console, other, other,
		""),
	"Reader/3 CFNetwork/1496 Darwin/23.5.0": person("", ios, other, ""),
}

func TestPeople(t *testing.T) {
	for userAgent, want := range people {
		if got := Detect(userAgent, Hints{}); got != want {
			t.Errorf("%s\n got %+v\nwant %+v", userAgent, got, want)
		}
	}
}

func TestWhoseNameIsAdded(t *testing.T) {
	for userAgent, bot := range map[string]bool{
		"Mozilla/4.0 (compatible; ms-office; MSOffice 15)": false,
		"Mozilla/4.0 (compatible; ms-office)":              false,
		"Microsoft Office Excel 2014":                      false,
		"Microsoft Office Protocol Discovery":              true,
		windowsChrome + " Acme-mail-filter":                true,
		windowsChrome + " Edg/128.0 Acme Link Guard":       true,
		androidChrome("K") + " Acme":                       true,
		windowsChrome + " Acme/2.1":                        false,
		windowsChrome + " Acme 2.1":                        false,
		windowsChrome + " (Acme build)":                    false,
		windowsChrome + " AcmeBrowser":                     false,
		pixelWebView + " Acme":                             false,
	} {
		if got := Detect(userAgent, Hints{}); got.Bot != bot {
			t.Errorf("%s: got Bot %v", userAgent, got.Bot)
		}
	}
}

func TestBots(t *testing.T) {
	for userAgent, monitor := range map[string]bool{
		"WhatsApp/2.23.20.0 A":          false,
		"TelegramBot (like TwitterBot)": false,
		"Slackbot-LinkExpanding 1.0":    false,
		"facebookexternalhit/1.1":       false,
		"Go-http-client/2.0":            false,
		"okhttp/4.12.0":                 false,
		"Wget/1.21 (linux-gnu)":         false,
		macSafari + " facebookexternalhit/1.1 Facebot Twitterbot/1.0":          false,
		windowsChrome + ";OneTrust;":                                           false,
		windowsChrome + " (compatible; Cookiebot/1.0; +http://cookiebot.com/)": false,
		androidChrome("Nexus 5X") + " (compatible; Googlebot/2.1)":             false,
		androidChrome("Nexus 5X") + " Google-Read-Aloud":                       false,
		windowsChrome + " (compatible; Newcomer/1.0)":                          false,
		windowsChrome + " (someone@example.com)":                               false,
		strings.Replace(linuxChrome, "Chrome", "HeadlessChrome", 1):            false,
		"Mozilla/5.0+(compatible; UptimeRobot/2.0; http://example.com)":        true,
		"W3C-checklink/5.0":             true,
		"kube-probe/1.30":               true,
		windowsChrome + " (StatusCake)": true,
	} {
		if got := Detect(userAgent, Hints{}); !got.Bot || got.Monitor != monitor || got.InApp != "" {
			t.Errorf("%s\n got %+v, want a bot with Monitor %v", userAgent, got, monitor)
		}
	}
}

func TestHints(t *testing.T) {
	for name, test := range map[string]struct {
		userAgent string
		hints     Hints
		want      Info
	}{
		"alone":             {"", Hints{Brands: `"Not;A=Brand";v="9", "Google Chrome";v="128"`, Mobile: "?1", Platform: `"Android"`}, person(mobile, android, chrome, "")},
		"desktop mode":      {linuxChrome, Hints{Mobile: "?0", Platform: `"Android"`}, person(tablet, android, chrome, "")},
		"agreeing":          {windowsChrome, Hints{Mobile: "?0", Platform: `"Windows"`}, person(desktop, windows, chrome, "")},
		"form factor":       {androidChrome("K"), Hints{Mobile: "?1", FormFactors: `"Tablet", "EInk"`}, person(tablet, android, chrome, "")},
		"hidden brand":      {windowsChrome, Hints{Brands: `"Chromium";v="128", "Brave";v="128"`}, person(desktop, windows, other, "")},
		"web view":          {androidChrome("K"), Hints{Brands: `"Android WebView";v="128"`}, person(mobile, android, other, other)},
		"television":        {androidChrome("AFTMM"), Hints{Mobile: "?0", Platform: `"Android"`}, person(tv, android, chrome, "")},
		"headless":          {linuxChrome, Hints{Brands: `"HeadlessChrome";v="128"`}, Info{Device: desktop, OS: linux, Browser: chrome, Bot: true}},
		"malformed ignored": {macSafari, Hints{`"Opera`, "yes", `"Unknown"`, `"`}, person(desktop, macos, safari, "")},
	} {
		if got := Detect(test.userAgent, test.hints); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestReusedBuffer(t *testing.T) {
	buffer := []byte("Player/1.0 (iPhone)")
	view := unsafe.String(&buffer[0], len(buffer))
	first := Detect(view, Hints{})
	copy(buffer, "Player/1.0 (Ubuntu)")
	if second := Detect(view, Hints{}); first.OS != ios || second.OS != linux {
		t.Errorf("got %q then %q, want ios then linux", first.OS, second.OS)
	}
}

func TestOnlyTheStartIsRead(t *testing.T) {
	if got := Detect(windowsChrome+strings.Repeat(" ", maxLength)+"Googlebot", Hints{}); got.Bot {
		t.Errorf("got %+v from text past the limit", got)
	}
}

var chromeHints = Hints{`"Chromium";v="128", "Not;A=Brand";v="24", "Google Chrome";v="128"`, "?0", `"Windows"`, ""}

func TestWarmDetectDoesNotAllocate(t *testing.T) {
	Detect(windowsChrome, chromeHints) // a full table stores on the second miss
	if allocs := testing.AllocsPerRun(100, func() { Detect(windowsChrome, chromeHints) }); allocs != 0 {
		t.Errorf("got %v allocations", allocs)
	}
}

func FuzzDetectStaysInVocabulary(f *testing.F) {
	for userAgent := range people {
		f.Add(userAgent, chromeHints.Brands)
	}
	f.Fuzz(func(t *testing.T, userAgent, hint string) {
		got := Detect(userAgent, Hints{hint, hint, hint, hint})
		in := func(list []string, value string) bool { return value == "" || slices.Contains(list, value) }
		if !in(Devices, got.Device) || !in(Systems, got.OS) || !in(Browsers, got.Browser) || !in(Apps, got.InApp) ||
			got.Monitor && !got.Bot {
			t.Errorf("got %+v", got)
		}
	})
}

func BenchmarkDetect(b *testing.B) {
	phone := androidChrome("SM-S921B")
	run := func(name string, detect func() Info) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				detect()
			}
		})
	}
	run("warm", func() Info { return Detect(phone, Hints{}) })
	run("hints", func() Info { return Detect(windowsChrome, chromeHints) })
	run("cold", func() Info { return parse(phone) })
}
