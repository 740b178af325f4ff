package console

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// listQuery selects a page of links. A Playground has only the first page, in its own order.
type listQuery struct {
	text, tag, sort, cursor string
	// domain is nil for all.
	domain *string
	// chosen is the link that the page shows.
	chosen string
}

func listQueryOf(form url.Values) listQuery {
	return listQuery{
		text: strings.TrimSpace(form.Get("q")), tag: strings.TrimSpace(form.Get("tag")), sort: form.Get("sort"),
		cursor: form.Get("cursor"), domain: domainIn(form), chosen: form.Get("chosen"),
	}
}

// domainIn returns nil if the form names none, and "" for the links without one.
func domainIn(form url.Values) *string {
	if !form.Has("domain") {
		return nil
	}
	return new(form.Get("domain"))
}

type listing struct {
	// Links has the names of Rows.
	Links   []string `json:"links"`
	Rows    []listed `json:"rows"`
	Matches int      `json:"matches"`
	// Next is the cursor of the next page, if there is one. Matches then counts only this page.
	Next string `json:"next,omitempty"`
	// HasChosen says whether the link that the page shows still exists.
	HasChosen bool `json:"hasChosen"`
}

func (l *listing) add(row listed) {
	l.Rows = append(l.Rows, row)
	l.Links = append(l.Links, row.Name)
}

type listed struct {
	Name   string `json:"name"`
	Domain string `json:"domain"`
	Slug   string `json:"slug"`
	Title  string `json:"title"`
	// Path is set if the search was a URL that leads to the link. It is the path to try.
	Path string `json:"path"`
	// OwnPath is that of the short URL. A pattern, or not_found, has none.
	OwnPath string   `json:"ownPath"`
	To      string   `json:"to"`
	Rules   int      `json:"rules"`
	Tags    []string `json:"tags"`
	State   string   `json:"state"`
	Clicks  *int64   `json:"clicks,omitempty"`
}

func (e *entry) listed() listed {
	var spec struct {
		To    string
		Tags  []string
		Split []struct{ To string }
	}
	_ = json.Unmarshal(e.spec, &spec) // it has compiled
	row := listed{
		Name: e.name, Domain: e.link.Domain(), Slug: e.link.Slug(), Title: e.title, To: spec.To, Tags: spec.Tags,
		Rules: len(e.link.Plan().Rules), State: e.state(time.Now()), Clicks: e.meta.Clicks,
	}
	if len(spec.Split) > 0 {
		row.To = fmt.Sprintf("%s and %d more", spec.Split[0].To, len(spec.Split)-1)
	}
	if !e.link.IsPattern() && e.link.Slug() != rules.NotFoundSlug {
		row.OwnPath = e.link.Path()
	}
	return row
}

func (e *entry) state(now time.Time) string {
	switch p := e.link.Plan(); {
	case e.meta.Blocked:
		return "blocked"
	case p.Disabled:
		return "switched off"
	case !p.Expires.IsZero() && !now.Before(p.Expires):
		return "expired"
	case e.meta.VisitsLeft != nil && *e.meta.VisitsLeft == 0:
		return "used up"
	case now.Before(p.Starts):
		return "scheduled"
	}
	return "live"
}

// linkPage is all that is shown of one link.
type linkPage struct {
	listed
	Spec json.RawMessage `json:"spec"`
	// YAML is the link as a file would have it.
	YAML       string `json:"yaml"`
	Digest     string `json:"digest,omitempty"`
	Owner      string `json:"owner,omitempty"`
	VisitsLeft *int64 `json:"visitsLeft,omitempty"`
	// FromFiles says that an apply keeps the link.
	FromFiles bool `json:"fromFiles"`
}

// hiddenHash stands for a password's hash where nobody has signed in.
const hiddenHash = "(hidden)"

func (e *entry) page(hidesHash bool) linkPage {
	p := linkPage{listed: e.listed(), Spec: e.spec, Owner: e.meta.Owner, VisitsLeft: e.meta.VisitsLeft}
	spec, err := linkfile.ParseLink(e.spec)
	if err != nil { // it needs another build
		p.Spec = []byte("{}")
		return p
	}
	if hidesHash && spec.PasswordHash != "" {
		spec.PasswordHash = hiddenHash
		p.Spec, _ = json.Marshal(spec) // it was just parsed
	}
	p.YAML, _ = asYAML(idOf(e.link), spec) // likewise
	return p
}
