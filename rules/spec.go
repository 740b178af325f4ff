package rules

import (
	"reflect"
	"slices"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/keys"
)

// Spec is a link as its author wrote it, with its document's lists, defaults
// and time zone folded in. It marshals to JSON with the link file's keys, and
// linkfile.ParseLink reads it back.
//
// Its fields, and those of the types inside it, are the one declaration of the
// link file's keys: the parser and the JSON Schema are made from their tags.
type Spec struct {
	Title        string            `json:"title,omitempty"         form:"label"       doc:"A name for people."`
	To           string            `json:"to,omitempty"            form:"destination" doc:"Where visitors go when no rule matches."`
	Split        []Variant         `json:"split,omitempty"                            doc:"Variants that share the visitors whom no rule matches."`
	Open         string            `json:"open,omitempty"          form:"destination" doc:"An app's URL. A page tries it, and leads on to the destination if nothing opens."`
	Body         *string           `json:"body,omitempty"                             doc:"Fixed text to answer with, in place of to. At most 128 KiB."`
	ContentType  string            `json:"content_type,omitempty"                     doc:"The type of the body. The default is that of the slug's extension, else plain text."`
	Card         *Card             `json:"card,omitempty"                             doc:"What chat programs and social networks show in place of the link."`
	App          *App              `json:"app,omitempty"                              doc:"With true, phones go to the stores of the document's apps, and an installed app can resolve the link."`
	Status       int               `json:"status,omitempty"        form:"answer"      doc:"The redirect's status, 302 by default. With a body: 200, or a refusal's."`
	Aliases      []string          `json:"aliases,omitempty"       form:"own"         doc:"More slugs for this link."`
	Tags         []string          `json:"tags,omitempty"                             doc:"Labels for people."`
	Disabled     bool              `json:"disabled,omitempty"                         doc:"A disabled link is not found."`
	ForwardQuery *ForwardQuery     `json:"forward_query,omitempty"                    doc:"Whether the visitor's query is passed on, or the names that are, such as [utm_*, gclid]."`
	ForwardPath  bool              `json:"forward_path,omitempty"                     doc:"Take the paths below this slug too, and append them to the destination."`
	Pattern      bool              `json:"pattern,omitempty"       form:"own"         doc:"The slug is a pattern. In a file, write the link under patterns instead."`
	Priority     int               `json:"priority,omitempty"      form:"whole"       doc:"Of the patterns and forward_path slugs that match, the highest wins. The default is 0."`
	Timezone     string            `json:"timezone,omitempty"                         doc:"This link's IANA time zone."`
	Starts       string            `json:"starts,omitempty"                           doc:"When the link begins to answer, such as 2027-03-01 09:00."`
	PendingTo    string            `json:"pending_to,omitempty"    form:"destination" doc:"Where visitors go before it starts."`
	Expires      string            `json:"expires,omitempty"                          doc:"When the link ends. A bare date includes that day."`
	ExpiredTo    string            `json:"expired_to,omitempty"    form:"destination" doc:"Where visitors go once it has expired or is used up; without it they get 410."`
	MaxVisits    *int              `json:"max_visits,omitempty"    form:"whole"       doc:"How many visits get the answer; then the link is as an expired one. It needs an origin."               format:"2"`
	Languages    []string          `json:"languages,omitempty"                        doc:"The languages on offer; language becomes the visitor's best match among them."`
	Values       map[string]string `json:"values,omitempty"                           doc:"Texts that fill ${values.NAME} in this link's destinations."`
	Lists        map[string]*List  `json:"lists,omitempty"                            doc:"Named lists for this link's conditions."`
	Prewarm      bool              `json:"prewarm,omitempty"                          doc:"Cache the link before anyone asks for it."`
	PasswordHash string            `json:"password_hash,omitempty"                    doc:"From turnout hash-password; visitors must give the password."`
	Rules        []Rule            `json:"rules,omitempty"                            doc:"Tried in order; the first match wins."`
	Tests        []Test            `json:"tests,omitempty"         form:"own"         doc:"Requests, and the answers that they must get."`
}

// Rule sends the visitors who meet its condition to To or to a Split, answers
// them with a Body, or refuses them with a lone Status.
type Rule struct {
	Name        string    `json:"name,omitempty"         form:"label"       doc:"Names the rule in tests and clicks."`
	When        When      `json:"when"                                      doc:"A map whose keys must all match, or an expression."`
	To          string    `json:"to,omitempty"           form:"destination" doc:"Where these visitors go."`
	Split       []Variant `json:"split,omitempty"                           doc:"Variants that share these visitors."`
	Open        string    `json:"open,omitempty"         form:"destination" doc:"An app's URL. A page tries it, and leads on to the destination if nothing opens."`
	Body        *string   `json:"body,omitempty"                            doc:"Fixed text to answer with, in place of to. At most 128 KiB."`
	ContentType string    `json:"content_type,omitempty"                    doc:"The type of the body. The default is the link's."`
	Status      int       `json:"status,omitempty"       form:"answer"      doc:"The redirect's status or, without a destination, the refusal's."`
	Disabled    bool      `json:"disabled,omitempty"                        doc:"A disabled rule is passed over."`
	ForwardPath *bool     `json:"forward_path,omitempty"                    doc:"With false, this rule's destination does not get the rest of the path."`
}

// Variant is one arm of a split. If no variant has a Weight, they share evenly.
type Variant struct {
	Name   string   `json:"name,omitempty"   form:"label"       doc:"Names the variant in tests and clicks."`
	To     string   `json:"to"               form:"destination" doc:"Where its visitors go."`
	Weight *float64 `json:"weight,omitempty"                    doc:"Its share, relative to the others'."`
}

// Card is the preview of a link.
type Card struct {
	Title       string `json:"title"                 doc:"The heading."`
	Description string `json:"description,omitempty" doc:"A sentence or two under the heading." form:"label"`
	Image       string `json:"image,omitempty"       doc:"The picture's whole http(s) URL."`
}

// App names an app in the stores. In a link file, "app: true" stands for the app
// under its document's "apps".
type App struct {
	StoreID string `json:"store_id,omitempty" doc:"The app's number in the App Store."`
	Package string `json:"package,omitempty"  doc:"The app's package name in Google Play."`
}

// When is a condition: an expression, or terms that must all hold.
type When struct {
	Expr string
	// Terms maps a variable or special key to the values that it may have. A
	// request's parts are keyed "query.NAME", "header.NAME" and "cookie.NAME".
	Terms map[string][]string
	Not   *When
}

// ForwardQuery says which of the visitor's parameters reach the destination:
// all, or only Names. A nil *ForwardQuery forwards all.
type ForwardQuery struct {
	All   bool
	Names []string
}

// List is a named list's items.
type List struct{ list *condition.List }

// NewList returns a list of these items. Links can share it.
func NewList(items ...string) *List { return &List{condition.NewList(slices.Clone(items))} }

// Items returns a copy of the items.
func (l *List) Items() []string { return append([]string{}, l.list.Items...) }

// Test is a request and the answer that it must get.
type Test struct {
	Name string `json:"name,omitempty" form:"label" doc:"What the test shows."`
	// Given pins variables. It also takes "query.NAME", "header.NAME" and "cookie.NAME".
	Given   map[string]string `json:"given,omitempty"  form:"variables" doc:"Variables to pin."`
	Request TestRequest       `json:"request,omitzero"                  doc:"A request that goes through the real detection."`
	Expect  Expect            `json:"expect"                            doc:"A URL, or what else to compare."`
}

// TestRequest is the part of a test that goes through the real detection.
type TestRequest struct {
	Host string `json:"host,omitempty" doc:"The request's host."`
	// Path is written as it is sent, with its query.
	Path    string            `json:"path,omitempty"    doc:"The path as sent, with its query."`
	IP      string            `json:"ip,omitempty"      doc:"The visitor's address."`
	Headers map[string]string `json:"headers,omitempty" doc:"Headers, by name."`
}

// Expect is what a test checks. Empty fields are not compared.
type Expect struct {
	Rule    string `json:"rule,omitempty"    doc:"The rule that answers; default if none matches."`
	Variant string `json:"variant,omitempty" doc:"The variant that answers."`
	Status  int    `json:"status,omitempty"  doc:"The status."`
	To      string `json:"to,omitempty"      doc:"The whole Location."`
	Page    string `json:"page,omitempty"    doc:"The kind of page that answers: body, card, open, json, or none."`
	Open    string `json:"open,omitempty"    doc:"The app's URL that the page tries."`
}

// Format is the newest format of links that this build understands. A new key raises it, and has
// the new number in its format tag. A build refuses a key that it does not
// know, so it never serves a link of a later format. A new meaning therefore needs a new key.
const Format = 2

// Format returns the oldest format that has all the keys which the link uses.
func (s *Spec) Format() int { return keys.FormatOf(reflect.ValueOf(s)) }
