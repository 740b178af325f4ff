//go:build unix

package ops

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

const (
	blankForm = `document.activeElement.labels[0].textContent == "Password" && !document.querySelector("[role=alert]")`
	wrongForm = `document.readyState == "complete" && document.activeElement.ariaInvalid == "true"`
)

// deck is a link with more keys, whose answer depends on the referrer.
func deck(keys string) string {
	return `links: {deck: {to: "ELSEWHERE/deck", status: 307, ` + keys + `,
  rules: [{when: {referrer: localhost}, to: "ELSEWHERE/referred"}]}}`
}

func locked() string { return fmt.Sprintf("password_hash: %q", passhash.Hash("open sesame")) }

func enter(password string) chromedp.Action[chromedp.Void] {
	return chromedp.KeyEvent(password + kb.Enter)
}

// Only a browser shows that the form's policy lets the redirect go to another
// origin, and that the password is not posted on to it.
func TestTheFormSurvivesBackAndReload(t *testing.T) {
	onEachDevice(t, deck(locked()), func(v *session) {
		v.step(v.open("/deck?utm_source=mail"), blankForm)
		v.step(enter("wrong"), wrongForm)
		v.step(inPage("location.reload()"), blankForm)
		v.step(enter("wrong again"), wrongForm)
		v.step(enter("open sesame"), arrivedAt("/deck?utm_source=mail"))
		v.step(inPage("history.back()"), `document.title == "Password required"`)
		v.wantRequests("POST /deck", 3)
	})
}

func TestTheFormKeepsTheReferrer(t *testing.T) {
	onEachDevice(t, deck(locked()), func(v *session) {
		v.step(chromedp.Navigate(v.elsewhere+"/blog"), arrivedAt("/blog"))
		v.step(inPage(fmt.Sprintf("location.href = %q", v.url+"/deck")), blankForm)
		v.step(enter("wrong"), wrongForm)
		v.step(enter("open sesame"), arrivedAt("/referred"))
	})
}

func TestAPasswordIsRemovedWhileItsFormIsOpen(t *testing.T) {
	onEachDevice(t, deck(locked()), func(v *session) {
		v.step(v.open("/deck"), blankForm)
		v.rewrite(deck("title: Open to all"))
		servers.Eventually(v.t, "the edit", func() bool {
			return servers.Get(v.url+"/deck").Status == http.StatusTemporaryRedirect
		})
		v.step(enter("open sesame"), arrivedAt("/deck"))
	})
}

func TestAnOpenPageAnswersThePassword(t *testing.T) {
	onEachDevice(t, deck(locked()+", open: 'no-such-app://deck'"), func(v *session) {
		v.step(v.open("/deck"), blankForm)
		v.step(enter("open sesame"), arrivedAt("/deck"))
		v.wantRequests("POST /deck", 1)
	})
}

func TestBackReturnsToAProtectedBody(t *testing.T) {
	for _, withoutScripts := range []bool{false, true} {
		v := newSession(t, "links: {deck: {body: secret, "+locked()+"}}", desktop)
		_, err := chromedp.Call(v.tab, emulation.SetScriptExecutionDisabled,
			emulation.SetScriptExecutionDisabledParams{Value: withoutScripts})
		v.must(err)
		const body = `document.body.textContent == "secret"`
		back := chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
			_, _ = chromedp.Evaluate[bool]("history.back(); true")(ctx, target) // the page may leave before it answers
			return nil
		})
		v.step(chromedp.Navigate(v.url+"/deck"), blankForm)
		v.step(enter("open sesame"), body)
		v.step(chromedp.Navigate(v.elsewhere+"/next"), arrivedAt("/next"))
		v.step(back, body)
		v.step(back, `document.title == "Password required"`)
		v.wantRequests("POST /deck", 1)
	}
}

func TestADoubleClickPostsOnce(t *testing.T) {
	v := newSession(t, deck(locked()), desktop)
	v.step(v.open("/deck"), blankForm)
	v.step(inPage(`document.getElementById("password").value = "open sesame";
		const button = document.querySelector("button");
		button.click();
		setTimeout(() => button.click(), 15)`), arrivedAt("/deck"))
	v.wantRequests("POST /deck", 1)
}
