package rules

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/pattern"
	"github.com/turnout-edge/turnout/rules/plan"
)

// NotFoundSlug is the slug of a domain's not_found link.
const NotFoundSlug = "*"

// Link is a compiled link. It never changes, and is safe for concurrent use.
type Link struct {
	plan *plan.Plan
	// texts holds the domain, the slug and then the destinations. One block
	// costs the collector, and the processor's cache, less than many.
	texts packed
	extra *extras // nil for most links
	size  int
}

const (
	textDomain = iota
	textSlug
	textDestinations
)

type extras struct {
	aliases      []string
	passwordHash string
	// templates has, by index, the destinations that do not go out as written. The
	// others are nil, or past its end.
	templates []*template
	pattern   *pattern.Pattern
	// index is set only in the stand-in that is filed under PatternsKey.
	index *patternIndex
}

// Domain returns the link's host, or "" if it answers on any.
func (l *Link) Domain() string { return l.texts.at(textDomain) }

// Slug returns the link's own slug: "/" for the root, NotFoundSlug for not_found,
// or its pattern, which starts with a slash.
func (l *Link) Slug() string { return l.texts.at(textSlug) }

// IsPattern reports whether the link's slug is a pattern.
func (l *Link) IsPattern() bool { return l.extra != nil && l.extra.pattern != nil }

// Path returns a path, as sent, at which the link is asked. For a pattern it is
// one example, which a slug or a better pattern may take.
func (l *Link) Path() string {
	if l.IsPattern() {
		return l.extra.pattern.Example()
	}
	return EscapeSlug(l.Slug())
}

// String returns the link as tests name it: SLUG or HOST/SLUG.
func (l *Link) String() string { return Label(l.Domain(), l.Slug()) }

// Label names a link as tests do: SLUG, or HOST/SLUG if it has a domain.
func Label(domain, slug string) string {
	if domain == "" {
		return slug
	}
	return domain + "/" + strings.TrimPrefix(slug, "/")
}

// Names returns the link's own slug and then its aliases.
func (l *Link) Names() []Name {
	names := []Name{{l.Slug(), l}}
	if l.extra != nil {
		names = slices.Grow(names, len(l.extra.aliases))
		for _, alias := range l.extra.aliases {
			names = append(names, Name{alias, l})
		}
	}
	return names
}

// passesPathOn reports whether the request's path becomes part of a destination's.
func (l *Link) passesPathOn() bool {
	return l.plan.ForwardPath ||
		l.extra != nil &&
			slices.ContainsFunc(l.extra.templates, func(t *template) bool { return t != nil && t.capturesIntoPath() })
}

// PasswordHash returns the hash that protects the link, or "".
func (l *Link) PasswordHash() string {
	if l.extra == nil {
		return ""
	}
	return l.extra.passwordHash
}

// OnDomain returns the same link on another domain, which is given in its canonical form.
func (l *Link) OnDomain(domain string) *Link {
	texts := make([]string, l.texts.count())
	for i := range texts {
		texts[i] = l.texts.at(i)
	}
	texts[textDomain] = domain
	moved := *l
	moved.texts = pack(texts)
	return &moved
}

// Size estimates the bytes that the link keeps alive. Rules that links share
// are counted with the first of them.
func (l *Link) Size() int { return l.size }

// Plan returns the compiled logic. Links share it, so it must not be changed.
func (l *Link) Plan() *plan.Plan { return l.plan }

// Destination returns the destination, as authored, that a Plan's choice names.
func (l *Link) Destination(choice *plan.Choice) string {
	return l.texts.at(textDestinations + choice.Destination)
}

// Destinations returns every web destination of the link, as authored.
func (l *Link) Destinations() []string {
	all := make([]string, 0, 8)
	for outcome := range l.plan.Outcomes() {
		for i := range outcome.Choices {
			all = append(all, l.Destination(&outcome.Choices[i]))
		}
	}
	return all
}

// packed is a list of strings in one: a table of offsets, then the bytes.
type packed string

const offsetBytes = 4

func pack(texts []string) packed {
	var b strings.Builder
	table := make([]byte, 0, offsetBytes*(len(texts)+1))
	end := cap(table)
	for _, text := range texts {
		table = binary.LittleEndian.AppendUint32(table, uint32(end)) //nolint:gosec // a link is far below 4 GiB
		end += len(text)
	}
	b.Grow(end)
	b.Write(binary.LittleEndian.AppendUint32(table, uint32(end))) //nolint:gosec // likewise
	for _, text := range texts {
		b.WriteString(text)
	}
	return packed(b.String())
}

// count follows from where the first text starts, which is after the table.
func (p packed) count() int {
	return int(binary.LittleEndian.Uint32([]byte(p[:offsetBytes])))/offsetBytes - 1
}

func (p packed) at(i int) string {
	offsets := []byte(p[offsetBytes*i:][:2*offsetBytes])
	return string(p[binary.LittleEndian.Uint32(offsets):binary.LittleEndian.Uint32(offsets[offsetBytes:])])
}
