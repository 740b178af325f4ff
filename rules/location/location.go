// Package location has the text operations that turn a destination into a
// Location header. The evaluator and the analyser both use them.
package location

import (
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules/plan"
)

// IsWeb reports whether a scheme is http or https.
func IsWeb(scheme string) bool {
	return strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http")
}

// TakesQuery reports whether a visitor's query can be added to a destination.
func TakesQuery(to string) bool {
	scheme, _, _ := strings.Cut(to, ":")
	return to[0] == '/' || IsWeb(scheme)
}

// Joiner adds a visitor's path and query to destinations. It reuses its memory,
// so a result is valid only until the next call.
type Joiner struct {
	joined []byte
	// own has the names of the destination's parameters that are kept, and
	// replacing has those of the visitor's that take their place.
	own, replacing nameSet
}

// Join appends rest to the destination's path, and merges in as much of the
// visitor's query as the filter allows.
func (j *Joiner) Join(to, rest, query string, filter *plan.QueryFilter) string {
	if query != "" && (!filter.All && len(filter.Names) == 0 || !TakesQuery(to)) {
		query = ""
	}
	if rest != "" || query != "" {
		to = j.join(to, rest, query, filter)
	}
	// An empty value or a forwarded slash must not turn a path into a host.
	for len(to) > 1 && to[0] == '/' && (to[1] == '/' || to[1] == '\\') {
		if to[1] == '\\' {
			return "/%5C" + to[2:]
		}
		to = to[1:]
	}
	return to
}

func (j *Joiner) join(to, rest, query string, filter *plan.QueryFilter) string {
	to, fragment, hasFragment := strings.Cut(to, "#")
	base, own, hasQuery := strings.Cut(to, "?")
	b := appendPath(j.joined[:0], base, rest)
	pathEnd := len(b)
	b = j.appendQuery(append(b, '?'), own, query, filter)
	if len(b) == pathEnd+1 && !hasQuery {
		b = b[:pathEnd]
	}
	if hasFragment {
		b = append(b, '#')
		b = append(b, fragment...)
	}
	j.joined = b
	return nocopy.String(b)
}

func appendPath(b []byte, base, rest string) []byte {
	if rest == "" {
		return append(b, base...)
	}
	if !strings.HasSuffix(base, "://") {
		base = strings.TrimSuffix(base, "/")
	}
	if strings.HasSuffix(base, ":") {
		rest = strings.TrimLeft(rest, "/") // "app:" and "//x" would name a host
	}
	b = append(b, base...)
	b = append(b, '/')
	return AppendEscaped(b, rest, ForwardedPath)
}

// appendQuery merges the destination's own query with the visitor's. Where both
// have a name, the visitor's utm_* wins and any other of theirs is dropped, so
// that an affiliate tag cannot be overwritten.
func (j *Joiner) appendQuery(b []byte, own, visitor string, filter *plan.QueryFilter) []byte {
	if own == "" && filter.All {
		return AppendEscaped(b, visitor, ForwardedQuery)
	}
	j.own.reset()
	j.replacing.reset()
	for pair := range strings.SplitSeq(visitor, "&") {
		if name := paramName(pair); strings.HasPrefix(name, "utm_") && filter.Allows(name) {
			j.replacing.add(name)
		}
	}
	start := len(b)
	first := true
	for pair := range strings.SplitSeq(own, "&") {
		name := paramName(pair)
		if j.replacing.has(name) {
			continue
		}
		j.own.add(name)
		if !first {
			b = append(b, '&')
		}
		b = append(b, pair...)
		first = false
	}
	for pair := range strings.SplitSeq(visitor, "&") {
		if name := paramName(pair); pair == "" || !filter.Allows(name) || j.own.has(name) {
			continue
		}
		if len(b) > start && b[len(b)-1] != '&' {
			b = append(b, '&')
		}
		b = AppendEscaped(b, pair, ForwardedQuery)
	}
	return b
}

func paramName(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return UnescapeQuery(name)
}

// nameSet scans while it is small and hashes once it is not, so that a request
// with thousands of parameters does not take quadratic time.
type nameSet struct {
	few  []string
	many map[string]bool
}

func (s *nameSet) reset() { s.few, s.many = s.few[:0], nil }

func (s *nameSet) add(name string) {
	if len(s.few) < 16 {
		s.few = append(s.few, name)
		return
	}
	if s.many == nil {
		s.many = map[string]bool{}
	}
	s.many[name] = true
}

func (s *nameSet) has(name string) bool { return slices.Contains(s.few, name) || s.many[name] }
