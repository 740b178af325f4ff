package linkfile

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/location"
)

// adviseOnValues warns of a value that stands for one parameter, but holds what
// ends one. Values go into a destination as written, since some are whole queries.
func (r *reader) adviseOnValues(entry *Entry, spec *rules.Spec) {
	if len(spec.Values) == 0 {
		return
	}
	told := map[string]bool{}
	for _, to := range destinationsOf(spec) {
		_, query, _ := strings.Cut(to, "?")
		for query != "" {
			var before string
			var hole location.Placeholder
			before, hole, query = location.Cut(query)
			name, isValue := strings.CutPrefix(hole.Name, "values.")
			value := spec.Values[name]
			inParameter := strings.Contains(before[strings.LastIndexByte(before, '&')+1:], "=")
			if isValue && inParameter && strings.ContainsAny(value, "&#") && !told[name] {
				told[name] = true
				r.advice = append(r.advice, entry.Diagnose("values", fmt.Sprintf(
					"the value %q goes into a parameter as written, where its & or # ends that parameter%s",
					name, suggest.Mean(url.QueryEscape(value)))))
			}
		}
	}
}

func destinationsOf(spec *rules.Spec) []string {
	all := []string{spec.PendingTo, spec.ExpiredTo}
	for _, rule := range append([]rules.Rule{{To: spec.To, Split: spec.Split}}, spec.Rules...) {
		all = append(all, rule.To)
		for _, variant := range rule.Split {
			all = append(all, variant.To)
		}
	}
	return all
}
