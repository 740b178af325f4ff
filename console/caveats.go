package console

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// caveats says where a real server's answer can differ from the evaluator's.
func (t *trial) caveats() (notes []string) {
	if strings.Contains(t.decision.Location+t.decision.Open, strings.Repeat("0", clickIDDigits)) {
		notes = append(notes, "Each real click gets an id of its own in place of the zeros.")
	}
	if t.links.partial && !t.isAnsweredByHost() {
		notes = append(notes, "The token cannot read all links. One that it cannot read may answer this request instead.")
	}
	if visitor.IsPreload(t.request.Header) {
		notes = append(notes, "These are the headers of a browser's preload. A server that records clicks "+
			"declines that with 412, and gives this answer to the visit that follows.")
	}
	return notes
}

const clickIDDigits = 32

// isAnsweredByHost reports whether the answer is that of the host's own pattern or exact
// slug. No link without a domain can come before those.
func (t *trial) isAnsweredByHost() bool {
	link := t.decision.Link
	if link == nil {
		return false
	}
	path, _ := url.PathUnescape(t.request.Path) // a malformed path is no exact slug
	return link.IsPattern() || slices.ContainsFunc(link.Names(), func(name rules.Name) bool {
		return "/"+strings.TrimPrefix(name.Slug, "/") == path
	})
}

// overridden says which of the form's fields contradict the pasted request.
func (t *trial) overridden(link *rules.Link) (notes []string) {
	test := t.test
	test.Given = nil
	request, err := t.compiler.Request(&test)
	if err != nil {
		return nil
	}
	detected := t.reader(link, request)
	used := t.reader(link, t.request)
	for _, name := range []string{"device", "os", "browser", "language", "referrer", "in_app", "bot", "country"} {
		if t.test.Given[name] != "" && detected(name) != "" && detected(name) != used(name) {
			notes = append(
				notes,
				fmt.Sprintf("The field %s (%s) overrides the pasted request (%s).", name, used(name), detected(name)),
			)
		}
	}
	return notes
}
