package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/plan"
)

var refusedSchemes = []string{"javascript", "data", "vbscript", "file"}

// destination checks a destination, stores it with the link and returns its index.
func (k *compilation) destination(at field, written string) int {
	return k.url(at, written, false)
}

// open is destination for an app's URL, into which only encoded values go.
func (k *compilation) open(at field, written string) plan.Text {
	return plan.Text(k.url(at, written, true) + 1)
}

func (k *compilation) url(at field, written string, encodeValues bool) int {
	index := len(k.texts) - textDestinations
	text, err := k.fillValues(written, encodeValues)
	k.texts = append(k.texts, text)
	var tmpl *template
	if err == nil {
		tmpl, err = k.parseDestination(text)
	}
	if err != nil {
		k.problems.add(at, "%v", err)
	}
	if tmpl != nil {
		k.extra.templates = append(k.extra.templates, make([]*template, index-len(k.extra.templates))...)
		k.extra.templates = append(k.extra.templates, tmpl)
		k.size += 128 + 2*len(text) + 3*len(tmpl.tail) + 128*len(tmpl.inserts)
	}
	return index
}

var errLongDestination = errors.New("a destination is at most 8 KiB")

// fillValues replaces each ${values.NAME} with the link's own text. With encode,
// one in the query or the fragment is encoded; otherwise it goes in as written.
func (k *compilation) fillValues(written string, encode bool) (string, error) {
	if len(written) > maxDestination {
		return "", errLongDestination
	}
	if !strings.Contains(written, "${values.") {
		return written, nil
	}
	var filled strings.Builder
	for rest := written; rest != ""; {
		var hole location.Placeholder
		var before string
		before, hole, rest = location.Cut(rest)
		if !strings.HasPrefix(hole.Name, "values.") || !hole.Closed {
			filled.WriteString(before + hole.Written)
			continue
		}
		name := strings.TrimPrefix(hole.Name, "values.")
		value, ok := k.spec.Values[name]
		if !ok && !hole.HasFallback {
			return "", fmt.Errorf("this link has no value %q under values%s", name,
				suggest.Hint(name, slices.Sorted(maps.Keys(k.spec.Values))))
		}
		if value == "" {
			value = hole.Fallback
		}
		if encode && strings.ContainsAny(filled.String()+before, "?#") {
			value = string(location.AppendEscaped(nil, value, location.Unreserved))
		}
		filled.WriteString(before + strings.ReplaceAll(value, "${", "$${"))
		if filled.Len() > maxDestination {
			return "", errLongDestination
		}
	}
	return filled.String(), nil
}

// parseDestination returns nil for a destination that goes out as written.
func (k *compilation) parseDestination(text string) (*template, error) {
	if text == "" {
		return nil, errors.New("a destination is missing; give a URL under to")
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return nil, errors.New("a destination cannot hold control characters, such as a line break or a tab")
	}
	fixed, rest, err := cutAuthority(text)
	if err != nil {
		return nil, err
	}
	if isASCII(text) && !strings.Contains(text, " ") && !strings.Contains(text, "${") {
		return nil, nil //nolint:nilnil // no template is the common case
	}
	return k.parseTemplate(fixed, rest)
}

// cutAuthority splits a destination after its host. The first part is encoded
// for the wire, and nothing that a visitor sends is ever put into it.
func cutAuthority(text string) (fixed, rest string, err error) {
	if text[0] == '/' {
		if strings.HasPrefix(text, "//") || strings.HasPrefix(text, `/\`) {
			return "", "", fmt.Errorf("a destination needs a scheme%s", suggest.Mean("https://"+text[2:]))
		}
		return "", text, nil
	}
	scheme, rest, found := strings.Cut(text, ":")
	if !found || !isScheme(scheme) || looksLikeHostAndPort(scheme, rest) {
		if strings.IndexAny(text, "“”„‘’«") == 0 {
			return "", "", errors.New(`YAML does not take curly quotes for quotes; remove them, or use "`)
		}
		if host, _, _ := strings.Cut(text, "/"); strings.ContainsAny(host, ".:") && !strings.ContainsAny(host, " $") {
			return "", "", fmt.Errorf("a destination needs a scheme%s", suggest.Mean("https://"+text))
		}
		return "", "", errors.New("a destination starts with a scheme such as https:, or with one /")
	}
	if lower := strings.ToLower(scheme); slices.Contains(refusedSchemes, lower) {
		return "", "", fmt.Errorf("%s: destinations are refused, since they run or read things in the visitor's browser",
			lower)
	}
	afterSlashes, hasAuthority := strings.CutPrefix(rest, "//")
	end := strings.IndexAny(afterSlashes, "/?#")
	if end < 0 {
		end = len(afterSlashes)
	}
	authority := afterSlashes[:end]
	switch {
	case location.IsWeb(scheme) && (!hasAuthority || authority == "" || strings.ContainsAny(authority, ` \`)):
		return "", "", fmt.Errorf("a destination that starts with %s: needs // and a host after it", scheme)
	case !hasAuthority:
		return text[:len(scheme)+1], rest, nil
	case strings.Contains(authority, "${"):
		return "", "", errors.New(
			"${...} can stand only after the host, so that visitors cannot choose where they are sent",
		)
	case isASCII(authority) && !strings.Contains(authority, " "):
		return text[:len(text)-len(afterSlashes)+end], afterSlashes[end:], nil
	}
	authority, err = encodeAuthority(authority, location.IsWeb(scheme))
	return scheme + "://" + authority, afterSlashes[end:], err
}

func encodeAuthority(authority string, web bool) (string, error) {
	if !web {
		return string(location.AppendEscaped(nil, authority, location.Authored)), nil
	}
	at := strings.LastIndexByte(authority, '@') + 1
	host, port := authority[at:], ""
	if colon := strings.LastIndexByte(host, ':'); colon >= 0 {
		host, port = host[:colon], host[colon:]
	}
	ascii, err := hosts.ToASCII(host)
	if err != nil {
		return "", fmt.Errorf("%q is not a host name: %w", host, err)
	}
	return string(location.AppendEscaped(nil, authority[:at]+ascii+port, location.Authored)), nil
}

func isScheme(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	text = strings.ToLower(text)
	return text != "" && strings.Contains(letters, text[:1]) && strings.Trim(text, letters+"0123456789+-.") == ""
}

// looksLikeHostAndPort tells "example.com:8080/a" from "tel:8080".
func looksLikeHostAndPort(scheme, rest string) bool {
	port, _, _ := strings.Cut(rest, "/")
	return (strings.Contains(scheme, ".") || scheme == "localhost") && port != "" &&
		strings.Trim(port, "0123456789") == ""
}
