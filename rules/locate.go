package rules

import (
	"bytes"
	"slices"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/plan"
)

// locate builds the Location: the destination with its values, and then the
// visitor's path and query as far as the link forwards them.
func (e *Evaluator) locate(candidate *Candidate, outcome *plan.Outcome, choice *plan.Choice) string {
	to := e.fill(choice.Destination, candidate)
	rest := candidate.Rest
	if outcome.DropsRest {
		rest = ""
	}
	query := e.request.Query
	if outcome.DropsQuery {
		query = ""
	}
	return e.joiner.Join(to, rest, query, &e.link.plan.Query)
}

// fill returns one of the link's destinations with its values. The result is
// valid until the next call.
func (e *Evaluator) fill(destination int, candidate *Candidate) string {
	if extra := e.link.extra; extra == nil || destination >= len(extra.templates) || extra.templates[destination] == nil {
		return e.link.texts.at(textDestinations + destination)
	}
	e.expanded = e.appendTemplate(e.expanded[:0], e.link.extra.templates[destination], candidate.Captures)
	return nocopy.String(e.expanded)
}

func (e *Evaluator) appendTemplate(b []byte, t *template, captures []Capture) []byte {
	path := e.match.path
	// A pattern does not match such a path. Any other link answers, but leaves it out.
	if !e.link.IsPattern() && t.capturesIntoPath() && location.Climbs(nocopy.String(t.appendBarePath(b, path, nil))) {
		path = ""
	}
	for i := range t.inserts {
		in := &t.inserts[i]
		b = append(b, in.before...)
		switch in.source {
		case fromClickID:
			b = e.appendClickID(b)
		case fromPath:
			b = t.appendFromPath(b, in, path, captures)
		case fromAppReferrer:
			b = e.appendAppReferrer(b)
		default:
			b = location.AppendEscaped(b, e.value(in), location.Unreserved)
		}
	}
	b = append(b, t.tail...)
	// Empty values must not bring two slashes together, which would start a host.
	for t.hostless > 0 && bytes.HasPrefix(b[t.hostless:], []byte("//")) {
		b = slices.Delete(b, t.hostless, t.hostless+1)
	}
	return b
}

// value returns the variable, or the part of the request, that is inserted.
func (e *Evaluator) value(in *insert) string {
	offer := e.link.plan.Languages
	if v := in.operand.Variable; v != nil && offer != nil && (v.Slot == slotLanguage || v.Slot == slotLocale) {
		return offer.Insert(e.env.Get(slotLocale).Text, in.fallback, v.Slot == slotLanguage)
	}
	var value string
	if in.operand.Variable != nil {
		value = e.text(in.operand.Variable)
	} else {
		value = in.operand.Read(&e.env).Text
	}
	// Browsers resolve dot segments even when they are percent-encoded.
	if value == "" || in.inPath && (value == "." || value == "..") {
		return in.fallback
	}
	return value
}

// appendFromPath appends the path, or one of its captures.
func (t *template) appendFromPath(b []byte, in *insert, path string, captures []Capture) []byte {
	if in.capture != wholePath {
		path = captures[in.capture].Value
	}
	switch {
	case path == "":
		return location.AppendEscaped(b, in.fallback, location.Unreserved)
	case in.inPath:
		return location.AppendEscaped(b, path, t.pathBytes)
	}
	return location.AppendAsValue(b, path)
}

// appendBarePath appends the destination up to its query, with what it takes from
// the request's path. Other values are left empty, as a visitor can make them.
func (t *template) appendBarePath(b []byte, path string, captures []Capture) []byte {
	for i := range t.inserts {
		in := &t.inserts[i]
		b = append(b, in.before...)
		if in.source == fromPath {
			b = t.appendFromPath(b, in, path, captures)
		} else {
			b = append(b, in.fallback...)
		}
	}
	b = append(b, t.tail...)
	if end := bytes.IndexAny(b, "?#"); end >= 0 {
		return b[:end]
	}
	return b
}
