package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// template is a destination that differs on the wire from how it was written.
type template struct {
	inserts []insert
	tail    string
	// hostless is the length of "scheme:" if no // was written after it, else 0.
	hostless int
	// pathBytes is what a part of the request's path keeps when it goes into this one's.
	pathBytes *location.ByteSet
}

// insert is encoded text followed by one of the request's values.
type insert struct {
	before   string
	fallback string
	// inPath is set unless it stands in the query or the fragment.
	inPath bool
	source source
	// operand is set for fromOperand. capture is set for fromPath: an index, or wholePath.
	operand condition.Operand
	capture int
}

// source is where an inserted value comes from.
type source uint8

const (
	fromOperand source = iota
	fromPath
	fromAppReferrer
	fromClickID
)

const wholePath = -1

func (k *compilation) parseTemplate(fixed, rest string) (*template, error) {
	t := &template{pathBytes: location.ForwardedPath}
	literal := []byte(fixed)
	inPath := true
	if strings.HasSuffix(fixed, ":") && !strings.Contains(fixed, "//") {
		t.hostless = len(fixed)
		t.pathBytes = location.OpaquePath
	}
	for rest != "" {
		var hole location.Placeholder
		var before string
		before, hole, rest = location.Cut(rest)
		literal = location.AppendEscaped(literal, before, location.Authored)
		inPath = inPath && !strings.ContainsAny(before, "?#")
		switch {
		case hole.Written == "":
		case hole.Written == "$${":
			literal = append(literal, "${"...)
		case !hole.Closed:
			return nil, errors.New("a ${ is not closed; write $${ for those characters themselves")
		case len(t.inserts) == 0 && fixed != "" && string(literal) == fixed+"/" && !strings.Contains(fixed, "//"):
			return nil, errors.New("${...} right after :/ could become a host; put a fixed segment before it")
		default:
			in := insert{before: string(literal), fallback: strings.Clone(hole.Fallback), inPath: inPath}
			if err := k.findSource(&in, hole.Name); err != nil {
				return nil, err
			}
			t.inserts = append(t.inserts, in)
			literal = literal[:0]
		}
	}
	t.tail = string(literal)
	if t.capturesIntoPath() && location.Climbs(string(t.appendBarePath(nil, "x", plainCaptures))) {
		return nil, errors.New("a destination with ${path} in its path cannot have a .. segment")
	}
	return t, nil
}

var plainCaptures = slices.Repeat([]Capture{{Value: "x"}}, pattern.MaxCaptures)

func (t *template) capturesIntoPath() bool {
	return slices.ContainsFunc(t.inserts, func(in insert) bool { return in.source == fromPath && in.inPath })
}

// findSource works out where the value of ${name} comes from.
func (k *compilation) findSource(in *insert, name string) (err error) {
	capture, isCapture := strings.CutPrefix(name, "path.")
	switch {
	case name == location.PathName && k.byName[name] == nil: // a plugin's variable keeps its name
		in.source, in.capture = fromPath, wholePath
	case name == location.AppReferrerName:
		in.source = fromAppReferrer
	case name == location.ClickIDName && k.byName[name] == nil:
		in.source = fromClickID
	case !isCapture:
		in.operand, err = k.operand(name)
	case !k.spec.Pattern:
		err = fmt.Errorf("${%s} needs a pattern; put this link under patterns, or use ${path} for the whole path", name)
	case k.extra.pattern != nil: // else the pattern's own fault is reported
		names := k.extra.pattern.Names
		in.source, in.capture = fromPath, slices.Index(names, capture)
		if in.capture < 0 {
			err = fmt.Errorf("the pattern has no capture %q%s", capture, suggest.Hint(capture, names))
		}
	}
	return err
}

func (k *compilation) operand(name string) (condition.Operand, error) {
	if part, key, ok := cutPart(name); ok {
		return condition.Operand{Part: part, Key: key}, nil
	}
	v := k.byName[name]
	if v == nil {
		hint := "; use a variable, path, path.NAME, click_id, query.NAME, header.NAME, cookie.NAME or values.NAME"
		if best := suggest.Closest(name, append(k.names(), location.ClickIDName)); best != "" {
			hint = suggest.Mean(best)
		}
		return condition.Operand{}, fmt.Errorf("unknown name %q in ${...}%s", name, hint)
	}
	k.plan.Slots |= 1 << v.Slot
	return condition.Operand{Variable: v}, nil
}
