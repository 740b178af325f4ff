//go:build unix

package ops

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

const chat = `{not_found: ELSEWHERE/home, links: {chat: {to: "ELSEWHERE/chat?a=1&b=2", open: "no-such-app://chat/7"}}}`

func TestTheOpenPageLeadsOnWithoutTheApp(t *testing.T) {
	onEachDevice(t, chat, func(v *session) {
		v.step(chromedp.Navigate(v.elsewhere+"/before"), arrivedAt("/before"))
		v.step(v.open("/chat"), arrivedAt("/chat?a=1&b=2"))
		v.step(inPage("history.back()"), arrivedAt("/before"))

		_, err := chromedp.Call(v.tab, emulation.SetScriptExecutionDisabled,
			emulation.SetScriptExecutionDisabledParams{Value: true})
		v.must(err)
		v.step(chromedp.Navigate(v.url+"/chat?scripts=off"), arrivedAt("/chat?a=1&b=2&scripts=off"))
		v.wantRequests("GET /favicon.ico", 0)
		v.wantClicks(2)
	})
}

func TestContinuingWithoutTheAppLeavesNoTrap(t *testing.T) {
	onEachDevice(t, chat, func(v *session) {
		v.step(chromedp.Navigate(v.elsewhere+"/before"), arrivedAt("/before"))
		v.step(v.open("/chat#part"), `document.getElementById("web") != null`)
		v.step(inPage(`document.getElementById("web").click()`), arrivedAt("/chat?a=1&b=2")+` && location.hash == "#part"`)
		v.step(inPage("history.back()"), arrivedAt("/before"))
		v.wantClicks(1)
	})
}

func TestTheOpenPageGoesOnAfterAnotherTabWasShown(t *testing.T) {
	v := newSession(t, chat, desktop)
	v.step(v.open("/chat"), `document.getElementById("web") != null`)
	v.step(inPage(`for (const value of [true, false]) {
		Object.defineProperty(document, "hidden", {value, configurable: true});
		document.dispatchEvent(new Event("visibilitychange"));
	}`), arrivedAt("/chat?a=1&b=2"))
}

func TestABodyRunsNoScriptAndItsFaviconIsNoClick(t *testing.T) {
	const links = `{not_found: ELSEWHERE/home, links: {
  a.html: {body: "<title>inert</title><script>document.title = 'ran'</script>"}, a.txt: {body: text}}}`
	onEachDevice(t, links, func(v *session) {
		v.step(chromedp.Navigate(v.url+"/a.html"), `document.title == "inert"`)
		v.step(chromedp.Navigate(v.url+"/a.txt"), `document.body.textContent == "text"`)
		v.step(chromedp.Navigate(v.url+"/favicon.ico"), `document.title == "Link not found"`)
		v.wantClicks(0)
	})
}

func TestAPageMayLoadNothing(t *testing.T) {
	v := newSession(t, chat, desktop)
	v.step(v.open("/favicon.ico"), `document.title == "Link not found"`)
	v.must(chromedp.Do(v.tab, inPage(`new Image().src = "/picture"`)))
	servers.Eventually(t, "a violation", func() bool { return len(v.takeViolations()) > 0 })
	v.wantRequests("GET /picture", 0)
}

// With TURNOUT_SCREENSHOTS set to a folder, this also saves a picture of each page.
func TestPagesFitAPhoneInDarkMode(t *testing.T) {
	links := `links:
  form: {to: /x, ` + locked() + `}
  open: {to: /open, open: "no-such-app://a"}
  closed: {rules: [{when: "true", status: 451, body: "Not <b>here</b>."}]}
  soon: {to: /x, starts: 2999-01-01}
  card: {to: /x, card: {title: Donaudampfschifffahrtsgesellschaftskapitänsmütze, description: Now in stock}}`
	v := newSession(t, links, phone)
	_, err := chromedp.Call(v.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
	})
	v.must(err)
	_, err = chromedp.Call(v.tab, emulation.SetUserAgentOverride,
		emulation.SetUserAgentOverrideParams{UserAgent: "Twitterbot/1.0"})
	v.must(err)
	const fits = `document.documentElement.scrollWidth <= screen.width && innerWidth == screen.width &&
		getComputedStyle(document.body).color == "rgb(255, 255, 255)" && getComputedStyle(document.body).maxWidth != "none"`
	for _, name := range []string{"form", "closed", "soon", "card", "open"} {
		v.step(v.open("/"+name), `location.pathname == "/`+name+`" && `+fits)
		if folder := os.Getenv("TURNOUT_SCREENSHOTS"); folder != "" {
			picture, err := chromedp.Run(v.tab, chromedp.CaptureScreenshot())
			v.must(err)
			v.must(os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600))
		}
	}
}
