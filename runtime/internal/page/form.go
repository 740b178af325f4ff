package page

import (
	"bytes"
	"net/url"
)

// The fields of the password form, and of the button of a limited link.
const (
	PasswordField = "password"
	buttonField   = "turnout_open"
	referrerField = "turnout_referrer"
)

// maxReferrer is the most that browsers send.
const maxReferrer = 4 << 10

// Form is the password form. It has no action, so it posts to the address in the
// browser, query and all. It holds nothing of the link.
type Form struct {
	// Problem is "" at first. Invalid is set if it lies in what was typed.
	Problem string
	Invalid bool
	// Referrer is where the visitor came from. The form posts it back, since the
	// browser would name the form's own page.
	Referrer string
}

// Render draws the form.
func (f Form) Render() []byte {
	if len(f.Referrer) > maxReferrer {
		f.Referrer = ""
	}
	return render("form", f)
}

// Button is the page that stands before a limited link, so that no program uses it up by fetching it.
func Button(referrer string, once bool) []byte {
	if len(referrer) > maxReferrer {
		referrer = ""
	}
	return render("button", struct {
		Referrer string
		Once     bool
	}{referrer, once})
}

// ReadForm reports whether a request's body is the posted password form or button, and
// returns its Referrer.
func ReadForm(body []byte) (referrer string, isForm bool) {
	if !bytes.Contains(body, []byte(PasswordField+"=")) && !bytes.Contains(body, []byte(buttonField+"=")) {
		return "", false
	}
	fields, _ := url.ParseQuery(string(body)) // the sound fields are still returned
	referrer = fields.Get(referrerField)
	fields.Del(referrerField)
	return referrer, len(fields) == 1 && (fields.Has(PasswordField) || fields.Has(buttonField))
}
