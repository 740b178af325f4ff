package rules

import (
	"fmt"
	"net/http"

	"github.com/turnout-edge/turnout/rules/plan"
)

// Decision is the answer to a request.
type Decision struct {
	// Status is a redirect's, a refusal's, 200 for a page, 404 if nothing was found, 414 for
	// a path that is too costly to match, or 503 with Err.
	Status int
	// Location is the web destination. A card, an open page and a JSON answer have one too.
	Location string
	// Link is the link that answered or failed, or nil.
	Link *Link
	// Rule names the rule that answered: "default" if none matched, "pending" or
	// "expired" outside the link's window, and "" for a plain 404 or a 503.
	Rule string
	// Variant names the arm of a split, and Weight is its share in percent.
	Variant string
	Weight  float64
	// To is the destination as authored.
	To string
	// Err says why the request could not be decided.
	Err error
	// Open is the app's URL that an OpenPage tries. It is valid as long as Location is.
	Open string

	outcome    *plan.Outcome
	page       Kind // "" unless a page takes the place of the redirect
	notStarted bool
	// unlocked is the full decision, if this one is Locked.
	unlocked *Decision
}

// Kind is the sort of answer that a Decision is. Later releases may add kinds.
type Kind string

// The kinds.
const (
	Failure    Kind = "failure"   // the request could not be decided
	NotFound   Kind = "not_found" // no link answered
	Refusal    Kind = "refusal"   // a link turned the visitor away
	Redirect   Kind = "redirect"
	BodyPage   Kind = "body" // fixed text, with status 200
	CardPage   Kind = "card" // the link's preview, for a crawler
	OpenPage   Kind = "open" // a page that tries an app's URL, and leads on to Location
	JSONAnswer Kind = "json" // Location as JSON, for an installed app
)

// Guarded reports whether passwords and gates stand before this kind of answer.
// They do unless it gives the visitor nothing, so a new kind starts out guarded.
func (k Kind) Guarded() bool { return k != Failure && k != NotFound && k != Refusal }

// Kind returns the sort of answer. It follows from the fields, so that it is
// also right for a Decision that a plugin has made itself.
func (d Decision) Kind() Kind {
	switch {
	case d.Err != nil:
		return Failure
	case d.unlocked != nil:
		return d.unlocked.Kind()
	case d.page != "":
		return d.page
	case d.Location != "":
		return Redirect
	case d.Status == statusOK:
		return BodyPage
	case d.Rule != "":
		return Refusal
	}
	return NotFound
}

// Body returns the fixed text of a BodyPage, or of a Refusal that has one. If
// there is none, contentType is "".
func (d Decision) Body() (text, contentType string) {
	if d.outcome == nil || d.outcome.Body == 0 {
		return "", ""
	}
	return d.Link.Destination(d.outcome.Body.Plus(0)), d.Link.Destination(d.outcome.Body.Plus(1))
}

// NotStarted reports whether nothing was found because the link has yet to start.
func (d Decision) NotStarted() bool { return d.notStarted }

// NeedsPassword reports whether the link has a password, and this is an answer
// that it guards. A server still shows a CardPage, but without its Location.
func (d Decision) NeedsPassword() bool {
	return d.Link != nil && d.Link.PasswordHash() != "" && d.Kind().Guarded()
}

// Describe says in a few words what the visitor gets, apart from the status.
func (d Decision) Describe() string {
	if d.unlocked != nil {
		return "an answer that needs a password"
	}
	if text, contentType := d.Body(); contentType != "" {
		return fmt.Sprintf("a body of %d bytes, as %s", len(text), contentType)
	}
	switch d.Kind() {
	case Redirect:
		return d.Location
	case CardPage:
		card, _ := d.Link.Card()
		return fmt.Sprintf("the card %q, in place of %s", card.Title, d.Location)
	case OpenPage:
		return "a page that opens " + d.Open + ", or else " + d.Location
	case JSONAnswer:
		return "JSON that names " + d.Location
	}
	return http.StatusText(d.Status)
}

// noPage is what a test expects of an answer that is no page.
const noPage = "none"

var expectablePages = []string{string(BodyPage), string(CardPage), string(OpenPage), string(JSONAnswer), noPage}

// Expect returns what a test must expect to hold a link to this answer.
func (d Decision) Expect() Expect {
	expect := Expect{
		Rule:    d.Rule,
		Variant: d.Variant,
		Status:  d.Status,
		To:      d.Location,
		Page:    string(d.page),
		Open:    d.Open,
	}
	if _, contentType := d.Body(); contentType != "" {
		expect.Page = string(BodyPage)
	}
	return expect
}
