package password

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/internal/page"
)

// form is the password form in one of its states.
type form struct {
	page.Form
	// answer is drawn once, so that turning a guess away costs next to nothing.
	answer *runtime.Answer
}

type forms struct{ blank, empty, wrong, limited, busy, wrongMethod form }

func newForms(refill time.Duration) forms {
	f := forms{
		blank:   draw(http.StatusOK, ""),
		empty:   draw(http.StatusBadRequest, "Enter the password."),
		wrong:   draw(http.StatusForbidden, "That password is wrong. Try again."),
		limited: draw(http.StatusTooManyRequests, "Too many attempts. Wait "+inWords(refill)+", then try again."),
		busy: draw(http.StatusServiceUnavailable,
			"The password could not be checked just now. Try again in a few seconds."),
		wrongMethod: draw(http.StatusMethodNotAllowed, ""),
	}
	f.wrongMethod.answer.Header.Set("Allow", "GET, HEAD, POST")
	return f
}

func draw(status int, problem string) form {
	state := page.Form{Problem: problem, Invalid: status == http.StatusBadRequest || status == http.StatusForbidden}
	return form{state, &runtime.Answer{
		Status: status,
		Header: http.Header{"Content-Security-Policy": {page.Policy}, "Referrer-Policy": {"no-referrer"}},
		Body:   state.Render(),
	}}
}

// to returns the form for one visitor. It is drawn anew only if it must carry a referrer.
func (f form) to(v *runtime.Visit) *runtime.Answer {
	f.Referrer = v.Request.Header("Referer")
	if f.Referrer == "" {
		return f.answer
	}
	return &runtime.Answer{Status: f.answer.Status, Header: f.answer.Header, Body: f.Render()}
}

func inWords(wait time.Duration) string {
	if wait <= time.Minute {
		return "a minute"
	}
	return fmt.Sprintf("%.0f minutes", math.Ceil(wait.Minutes()))
}

func retryAfter(shared *runtime.Answer, wait time.Duration) *runtime.Answer {
	answer := *shared
	answer.Header = shared.Header.Clone()
	answer.Header.Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	return &answer
}
