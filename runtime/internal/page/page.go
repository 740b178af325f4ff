// Package page draws the small pages that visitors see in place of a redirect.
// They load nothing from outside.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"

	"github.com/turnout-edge/turnout/rules"
)

// ContentType is the type of every page.
const ContentType = "text/html; charset=utf-8"

var (
	//go:embed pages.html
	source string
	//go:embed style.css
	style string
	//go:embed script.js
	script string
)

// Policy is the Content-Security-Policy of every page. It allows the one style
// sheet and the one script, by their hashes. It has no form-action, because
// browsers apply that to the redirect that follows the password form.
var Policy = "default-src 'none'; style-src " + hashOf(style) + "; script-src " + hashOf(script) +
	"; img-src data:; base-uri 'none'; frame-ancestors 'none'"

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"style":  func() template.CSS { return template.CSS(style) }, //nolint:gosec // embedded
	"script": func() template.JS { return template.JS(script) },  //nolint:gosec // embedded
}).Parse(source))

func render[T any](name string, data T) []byte {
	var page bytes.Buffer
	if err := pages.ExecuteTemplate(&page, name, data); err != nil {
		panic(err) // the templates are fixed, and a buffer takes every write
	}
	return page.Bytes()
}

// Message returns a page with a heading and one paragraph.
func Message(title, text string) []byte {
	return render("message", struct{ Title, Text string }{title, text})
}

// trusted lets a destination keep its scheme, which the compiler has checked.
// The template still encodes it.
func trusted(destination string) template.URL {
	return template.URL(destination) //nolint:gosec // as above
}

// Card returns a link's preview. shortURL is the link's own address, and
// destination is "" if it must stay secret.
func Card(card rules.Card, shortURL, destination string) []byte {
	return render("card", struct {
		rules.Card
		URL         string
		Destination template.URL
	}{card, shortURL, trusted(destination)})
}

// Open returns a page that tries an app's URL, and then goes to the destination.
func Open(app, destination string) []byte {
	return render("open", struct{ App, Destination template.URL }{trusted(app), trusted(destination)})
}
