package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/apps"
	"github.com/turnout-edge/turnout/rules/location"
)

const jsonType = "application/json"

// wantsJSON reports whether an installed app is asking where the link leads.
func (r *Request) wantsJSON() bool { return strings.Contains(r.Header("Accept"), jsonType) }

// storeRules returns the ordinary rules that a link's App stands for.
func (k *compilation) storeRules() (rules []Rule) {
	app, at := k.spec.App, top("app")
	if app == nil {
		return nil
	}
	k.plan.App = true
	add := func(name, system, to string) {
		when := fmt.Sprintf(`os == %q && !bot && !(header("Accept") contains %q)`, system, jsonType)
		rules = append(rules,
			Rule{Name: name, When: When{Expr: when}, To: to, Status: statusFound, ForwardPath: new(false)})
	}
	if app.StoreID != "" {
		id, err := apps.ParseStoreID(app.StoreID)
		if err != nil {
			k.problems.add(at.key("store_id"), "%v", err)
		}
		add("app-store", "ios", "https://apps.apple.com/app/id"+id)
	}
	if app.Package != "" {
		name, err := apps.ParsePackage(app.Package)
		if err != nil {
			k.problems.add(at.key("package"), "%v", err)
		}
		referrer := "${" + location.AppReferrerName + "}"
		add("play-store", "android", "https://play.google.com/store/apps/details?id="+name+"&referrer="+referrer)
	}
	return rules
}

// admitApp stops an app that resolves its link from being taken for a bot, as its
// HTTP library would be. It returns the variable's bit, if it has set it.
func (e *Evaluator) admitApp() (slots uint64) {
	if !e.link.plan.App || !e.request.wantsJSON() {
		return 0
	}
	bot := e.compiler.byName["bot"]
	if bot == nil || bot.Kind != condition.Bool {
		return 0
	}
	e.env.Set(bot.Slot, condition.Truth(false))
	return 1 << bot.Slot
}

// appendAppReferrer appends a query string with the short URL and the visitor's
// utm_* values. It goes into one parameter, so each value is encoded twice.
func (e *Evaluator) appendAppReferrer(b []byte) []byte {
	r := e.request
	start := len(b)
	b = append(b, "link="...)
	for _, part := range [...]string{"https://", cmp.Or(r.Host, e.link.Domain()), r.Path} {
		b = location.AppendEscaped(b, part, location.Unreserved)
	}
	if r.Query != "" {
		b = location.AppendEscaped(append(b, "%3F"...), r.Query, location.Unreserved)
	}
	for pair := range strings.SplitSeq(r.Query, "&") {
		if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "utm_") {
			b = location.AppendEscaped(append(b, '&'), name, location.Unreserved)
			b = appendQueryValue(append(b, '='), value)
		}
	}
	// The second encoding is written behind the first, and then moved over it.
	end := len(b)
	b = location.AppendEscaped(b, nocopy.String(b[start:end]), location.Unreserved)
	return append(b[:start], b[end:]...)
}

// appendQueryValue respells a query's value, as sent, so that every reader decodes
// it alike. Decoding it first would allocate.
func appendQueryValue(b []byte, value string) []byte {
	for {
		word, rest, more := strings.Cut(value, "+")
		b = location.AppendAsValue(b, word)
		if !more {
			return b
		}
		b = append(b, "%20"...)
		value = rest
	}
}
