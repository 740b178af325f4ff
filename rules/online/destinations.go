package online

import (
	"cmp"
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/plan"
)

// destination is one URL to request, however many links lead to it.
type destination struct {
	url   *url.URL // nil if it cannot be parsed
	shown string
	// needsLogin is true if it is written with credentials wherever it is used.
	needsLogin bool
	verdict    verdict
}

// use is a place in a link file that names a destination.
type use struct {
	position    linkfile.Position
	destination *destination
}

var credentials = regexp.MustCompile(`^([^/]*//)[^/?#]*@`)

// collect returns the distinct web destinations, their uses in the order of the
// files, and how many distinct ones it left out because they insert a value.
func collect(set *linkfile.Set) (destinations []*destination, uses []use, templates int) {
	byURL := map[string]*destination{}
	seenUses := map[use]bool{} // a list of domains, or a YAML anchor, repeats a place
	seenTemplates := map[string]bool{}
	for _, entry := range set.Entries {
		for field, written := range destinationsOf(entry.Link) {
			scheme, _, _ := strings.Cut(written, ":")
			if !location.IsWeb(scheme) {
				continue
			}
			written, _, _ = strings.Cut(written, "#")
			if len(location.Inserted(written)) > 0 {
				seenTemplates[written] = true
				continue
			}
			parsed := parse(written)
			d := byURL[parsed.shown]
			if d == nil {
				d = parsed
				byURL[d.shown] = d
				destinations = append(destinations, d)
			}
			d.needsLogin = d.needsLogin && parsed.needsLogin
			u := use{entry.Diagnose(field, "").Position, d}
			if !seenUses[u] {
				seenUses[u] = true
				uses = append(uses, u)
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int {
		return cmp.Or(cmp.Compare(a.position.File, b.position.File), cmp.Compare(a.position.Line, b.position.Line))
	})
	return destinations, uses, len(seenTemplates)
}

// destinationsOf yields the field and text of each destination of a link that is not disabled.
func destinationsOf(link *rules.Link) iter.Seq2[string, string] {
	return func(yield func(field, text string) bool) {
		p := link.Plan()
		if p.Disabled {
			return
		}
		type source struct {
			outcome    *plan.Outcome
			prefix, to string
		}
		sources := []source{{&p.Default, "", "to"}, {&p.Pending, "", "pending_to"}, {&p.Expired, "", "expired_to"}}
		for i := range p.Rules {
			sources = append(sources, source{&p.Rules[i], fmt.Sprintf("rules[%d].", p.Rules[i].Index), "to"})
		}
		for _, s := range sources {
			for i, choice := range s.outcome.Choices {
				field := s.to
				if choice.Name != "" {
					field = fmt.Sprintf("split[%d]", i)
				}
				if !yield(s.prefix+field, link.Destination(&choice)) {
					return
				}
			}
		}
	}
}

func parse(written string) *destination {
	text := credentials.ReplaceAllString(written, "$1")
	d := &destination{needsLogin: text != written}
	d.shown = strings.ReplaceAll(text, "$${", "${")
	if parsed, err := url.Parse(d.shown); err == nil {
		d.url = asSent(parsed)
		d.shown = d.url.String()
	}
	return d
}

var usualPorts = map[string]string{"http": ":80", "https": ":443"}

// asSent returns the URL that a browser would request, without its credentials.
func asSent(u *url.URL) *url.URL {
	sent := u.ResolveReference(u) // a copy, without . and .. segments
	sent.User = nil
	sent.Fragment = ""
	sent.RawFragment = ""
	sent.Host = strings.TrimSuffix(strings.ToLower(sent.Host), usualPorts[sent.Scheme])
	sent.Path = cmp.Or(sent.Path, "/")
	sent.RawQuery = string(location.AppendEscaped(nil, sent.RawQuery, location.Authored))
	return sent
}

func hostOf(u *url.URL) string { return strings.TrimSuffix(u.Hostname(), ".") }
