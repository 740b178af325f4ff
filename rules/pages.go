package rules

import (
	"cmp"
	"mime"
	"net/url"
	"path"
	"strings"
	"unicode"

	"github.com/turnout-edge/turnout/rules/internal/apps"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/plan"
	"github.com/turnout-edge/turnout/rules/visitor/useragent"
)

const (
	maxBody     = 128 << 10
	maxCardText = 2 << 10
)

// textTypes takes the place of mime.TypeByExtension, which reads the machine's own
// tables. With those, a test and two POPs could each give a body another type.
var textTypes = map[string]string{
	".atom":        "application/atom+xml",
	".css":         "text/css; charset=utf-8",
	".csv":         "text/csv; charset=utf-8",
	".htm":         "text/html; charset=utf-8",
	".html":        "text/html; charset=utf-8",
	".ics":         "text/calendar; charset=utf-8",
	".js":          "text/javascript; charset=utf-8",
	".json":        jsonType,
	".md":          "text/markdown; charset=utf-8",
	".mjs":         "text/javascript; charset=utf-8",
	".rss":         "application/rss+xml",
	".svg":         "image/svg+xml",
	".vcf":         "text/vcard; charset=utf-8",
	".webmanifest": "application/manifest+json",
	".xml":         "text/xml; charset=utf-8",
	".yaml":        "application/yaml",
	".yml":         "application/yaml",
}

func typeOfSlug(slug string) string {
	if slug == apps.AppleSlug { // it has no extension, but Apple takes only JSON
		return jsonType
	}
	return cmp.Or(textTypes[strings.ToLower(path.Ext(slug))], "text/plain; charset=utf-8")
}

// keep stores texts with the link, and returns where the first stands.
func (k *compilation) keep(texts ...string) plan.Text {
	first := plan.Text(len(k.texts) - textDestinations + 1)
	k.texts = append(k.texts, texts...)
	return first
}

func (k *compilation) body(at *field, written *Rule) plan.Text {
	if len(*written.Body) > maxBody {
		k.problems.add(at.key("body"), "a body is at most 128 KiB; this one has %d bytes", len(*written.Body))
	}
	contentType := cmp.Or(written.ContentType, k.spec.ContentType, typeOfSlug(k.texts[textSlug]))
	mediaType, _, err := mime.ParseMediaType(contentType)
	if err != nil || !strings.Contains(mediaType, "/") || strings.ContainsFunc(contentType, unicode.IsControl) {
		k.problems.add(at.key("content_type"), "%q is not a content type; write one such as application/json", contentType)
	}
	return k.keep(*written.Body, contentType)
}

func (k *compilation) card() {
	card, at := k.spec.Card, top("card")
	if card == nil {
		return
	}
	if strings.TrimSpace(card.Title) == "" {
		k.problems.addKey(at, "a card needs a title")
	}
	if card.Image != "" && !isWebURL(card.Image) {
		k.problems.add(at.key("image"),
			"a card's image is a whole URL that starts with https://, since crawlers resolve no other")
	}
	if max(len(card.Title), len(card.Description), len(card.Image)) > maxCardText {
		k.problems.addKey(at, "a card's title, description and image are each at most 2 KiB")
	}
	k.plan.Card = k.keep(card.Title, card.Description, card.Image)
}

func isWebURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && location.IsWeb(parsed.Scheme) && parsed.Host != ""
}

// Card returns the link's preview, if it has one.
func (l *Link) Card() (card Card, ok bool) {
	at := l.plan.Card
	if at == 0 {
		return Card{}, false
	}
	return Card{
		Title:       l.Destination(at.Plus(0)),
		Description: l.Destination(at.Plus(1)),
		Image:       l.Destination(at.Plus(2)),
	}, true
}

// choosePage turns an answer with a destination into the page that this visitor
// gets in place of the redirect, if any.
func (e *Evaluator) choosePage(d *Decision, candidate *Candidate) {
	switch p := e.link.plan; {
	case p.App && e.request.wantsJSON():
		d.page = JSONAnswer
	case p.Card != 0 && useragent.IsPreview(e.request.Header("User-Agent")):
		d.page = CardPage
	case d.outcome.Open != 0:
		d.page = OpenPage
		d.Location = strings.Clone(d.Location) // filling in the app's URL reuses its memory
		d.Open = e.joiner.Join(e.fill(d.outcome.Open.Plus(0).Destination, candidate), "", "", &p.Query)
	default:
		return
	}
	d.Status = statusOK
}
