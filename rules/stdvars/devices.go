package stdvars

import (
	"cmp"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor/useragent"
)

// Devices provides device, os, browser, in_app and bot.
type Devices struct{}

var meant = map[string]string{
	"iphone":     "ios",
	"ipad":       "ios",
	"ipados":     "ios",
	"mac":        "macos",
	"osx":        "macos",
	"os x":       "macos",
	"darwin":     "macos",
	"win":        "windows",
	"ubuntu":     "linux",
	"cros":       "chromeos",
	"phone":      "mobile",
	"smartphone": "mobile",
	"pc":         "desktop",
	"laptop":     "desktop",
	"computer":   "desktop",
	"smarttv":    "tv",
	"television": "tv",
	"chromium":   "chrome",
}

func suggestion(wrong string) string { return meant[strings.ToLower(wrong)] }

// Variables implements rules.Provider.
func (Devices) Variables() []rules.Variable {
	return []rules.Variable{
		{
			Name:    "device",
			Type:    rules.Text,
			Values:  useragent.Devices,
			Noun:    "a kind of device",
			Suggest: suggestion,
			Doc:     "the kind of device",
		},
		{
			Name:    "os",
			Type:    rules.Text,
			Values:  useragent.Systems,
			Noun:    "an operating system",
			Suggest: suggestion,
			Doc:     "the operating system",
		},
		{
			Name:    "browser",
			Type:    rules.Text,
			Values:  useragent.Browsers,
			Noun:    "a browser",
			Suggest: suggestion,
			Doc:     "the browser",
		},
		{
			Name:   "in_app",
			Type:   rules.Text,
			Values: useragent.Apps,
			Noun:   "a known app",
			Doc:    "the app whose web view this is",
		},
		{Name: "bot", Type: rules.Bool, Doc: "true for crawlers, link previews, monitors and HTTP libraries"},
	}
}

// Provide implements rules.Provider.
func (Devices) Provide(r *rules.Request, v *rules.Values) error {
	info := useragent.Detect(r.Header("User-Agent"), useragent.Hints{
		Brands: r.Header("Sec-Ch-Ua"), Mobile: r.Header("Sec-Ch-Ua-Mobile"),
		Platform: r.Header("Sec-Ch-Ua-Platform"), FormFactors: r.Header("Sec-Ch-Ua-Form-Factors"),
	})
	if info.Device == "" || info.OS == "" || info.Browser == "" {
		var pinned useragent.Info
		pinned.Device, _ = v.Text("device")
		pinned.OS, _ = v.Text("os")
		pinned.Browser, _ = v.Text("browser")
		pinned.InApp, _ = v.Text("in_app")
		usual := implied(pinned)
		info.Device = cmp.Or(info.Device, usual.Device)
		info.OS = cmp.Or(info.OS, usual.OS)
		info.Browser = cmp.Or(info.Browser, usual.Browser)
	}
	v.SetText("device", info.Device)
	v.SetText("os", info.OS)
	v.SetText("browser", info.Browser)
	v.SetText("in_app", info.InApp)
	v.SetBool("bot", info.Bot)
	return nil
}

// IsStandard reports whether a variable of the compiler is one of Turnout's own.
// A plugin may use the same name for something else.
func IsStandard(compiler *rules.Compiler, name string) bool {
	switch compiler.Provider(name).(type) {
	case nil, *Places, Devices:
		return true
	}
	return false
}

// Compiler returns a compiler with the standard variables and the embedded database.
func Compiler() *rules.Compiler {
	compiler, err := rules.NewCompiler(&Places{}, Devices{})
	if err != nil {
		panic(err) // the declarations above are fixed
	}
	return compiler
}
