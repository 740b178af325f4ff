package store

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Search selects a page of links, as its Filter does, by what they hold. It ignores the Filter's Tests.
type Search struct {
	Filter
	// Text is found in any letter case, and Tag only as it is written. Either may be "".
	Text, Tag string
	// Among, unless nil, has all the links that may be found.
	Among []ID
	// Newest puts the last that was created first, and then goes backwards by domain and slug.
	// The page then follows the link After, which was created at AfterCreated, unless that is zero.
	Newest       bool
	AfterCreated time.Time
}

// Terms is the two texts of a link in which a search looks. Each has one item a line.
type Terms struct{ Text, Tags string }

// Terms returns what a link's Terms must hold to be found.
func (s Search) Terms() Terms {
	terms := Terms{Text: fold(oneLine(s.Text))}
	if s.Tag != "" {
		terms.Tags = lines([]string{s.Tag})
	}
	return terms
}

// destinations is those of a link or of one of its rules.
type destinations struct {
	To, Open string
	Split    []struct{ To string }
}

// TermsOf returns the Terms of a stored link.
func TermsOf(slug string, spec []byte) Terms {
	var link struct {
		destinations
		Title         string
		Aliases, Tags []string
		PendingTo     string `json:"pending_to"`
		ExpiredTo     string `json:"expired_to"`
		Values        map[string]string
		Rules         []destinations
	}
	_ = json.Unmarshal(spec, &link) // it was checked when it was stored
	texts := slices.Concat([]string{slug, link.Title, link.PendingTo, link.ExpiredTo}, link.Aliases)
	for _, d := range append(link.Rules, link.destinations) {
		texts = append(texts, d.To, d.Open)
		for _, variant := range d.Split {
			texts = append(texts, variant.To)
		}
	}
	texts = slices.AppendSeq(texts, maps.Values(link.Values)) // they are parts of destinations
	return Terms{Text: fold(lines(texts)), Tags: lines(link.Tags)}
}

// lines has a line break before and after each text.
func lines(texts []string) string {
	var all strings.Builder
	for _, text := range texts {
		if text != "" {
			all.WriteString("\n" + oneLine(text))
		}
	}
	if all.Len() == 0 {
		return ""
	}
	return all.String() + "\n"
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' {
			return ' '
		}
		return r
	}, text)
}

func fold(text string) string { return norm.NFC.String(cases.Fold().String(text)) }
