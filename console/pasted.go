package console

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/turnout-edge/turnout/rules/report"
)

// pasted is the headers of a request, as they were copied from a browser's tools or a log.
type pasted struct {
	headers map[string]string
	form    string
	// query is that of the request's URL, if it was pasted too.
	query string
}

var (
	requestLine = regexp.MustCompile(`^[A-Z]+ \S+ HTTP/[\d.]+$`)
	// requestTarget finds the URL in a request line, or at the top of Chromium's panel.
	requestTarget = regexp.MustCompile(`(?m)^[A-Z]+ (\S+) HTTP/|\A.*URL:?\s+(http\S+)`)
	// loneName is a name whose value is on the next line. Chromium once put a colon after it.
	loneName = regexp.MustCompile(`^(:?[\w-]+):?$`)
	// nameAndValue does not take a URL, whose colon has slashes after it.
	nameAndValue = regexp.MustCompile(`^(:?[\w.-]+)(?:\s*:\s+|\t+|:)((?:[^/]|/[^/]|/$).*)$`)
	// heading stands above the request's headers, and below the response's.
	heading = regexp.MustCompile(`(?im)^\W*request headers\b.*\n(?:\s*(?:raw|view source)\s*\n)?`)
)

// usualNames tell a name from a value, where a header's empty value left no line.
var usualNames = []string{
	"Accept", "Accept-Encoding", "Accept-Language", "Authorization", "Cache-Control", "Connection", "Cookie",
	"Host", "Priority", "Referer", "Upgrade-Insecure-Requests", "User-Agent",
}

func isUsualName(text string) bool {
	name := http.CanonicalHeaderKey(strings.TrimSuffix(text, ":"))
	return slices.Contains(usualNames, name) || strings.HasPrefix(name, "Sec-")
}

func parsePasted(text string) (pasted, error) {
	p := pasted{headers: map[string]string{}}
	text = strings.TrimSpace(strings.NewReplacer("\ufeff", "", "\r", "", "\u00a0", " ").Replace(text))
	var err error
	switch {
	case text == "":
	case curlCommand.MatchString(text):
		p.form = "a cURL command"
		err = p.readCurl(text)
	case text[0] == '{':
		p.form = "JSON"
		err = p.readJSON(text)
	case isUserAgent(text):
		p.form = "a bare User-Agent"
		err = p.add("User-Agent", strings.Trim(text, `"'`))
	default:
		p.form = "lines"
		err = p.readLines(text)
	}
	return p, err
}

func isUserAgent(text string) bool {
	return !strings.Contains(text, "\n") && !nameAndValue.MatchString(text) && !requestLine.MatchString(text) &&
		!isUsualName(text)
}

func (p *pasted) describe() string {
	if p.form == "" {
		return ""
	}
	read := report.Count(len(p.headers), "header")
	if p.query != "" {
		read += " and the query"
	}
	return "Read " + read + " from " + p.form + "."
}

func (p *pasted) takeQuery(target string) {
	target, _, _ = strings.Cut(target, "#")
	_, query, _ := strings.Cut(target, "?")
	p.query = cmp.Or(p.query, query)
}

// add passes over Host and HTTP/2's pseudo-headers: the link and the path stand for them.
func (p *pasted) add(name, value string) error {
	name = http.CanonicalHeaderKey(strings.TrimSpace(name))
	value = strings.TrimSpace(value)
	switch {
	case name == ":path":
		p.takeQuery(value)
	case strings.HasPrefix(name, ":") || name == "Host" || value == "":
	case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
		return fmt.Errorf("%q is not a header that a browser can send", name)
	case p.headers[name] == "":
		p.headers[name] = value
	case name == "Cookie":
		p.headers[name] += "; " + value
	default:
		p.headers[name] += ", " + value
	}
	return nil
}

// readLines reads "Name: value" lines, and names and values on alternate lines.
func (p *pasted) readLines(text string) error {
	if found := requestTarget.FindStringSubmatch(text); found != nil {
		p.takeQuery(found[1] + found[2])
	}
	lines := headerLines(text)
	for i := 0; i < len(lines); i++ {
		var err error
		if lone := loneName.FindStringSubmatch(lines[i]); lone != nil {
			if i+1 < len(lines) && isValue(lines[i+1]) {
				i++
				err = p.add(lone[1], lines[i])
			}
		} else if both := nameAndValue.FindStringSubmatch(lines[i]); both != nil {
			err = p.add(both[1], both[2])
		} else {
			err = fmt.Errorf("%q is not a header; paste Name: value lines, what a browser's tools copy, "+
				"a cURL command or one User-Agent", lines[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// headerLines returns the lines of the request's headers, without what a selection takes along.
func headerLines(text string) (lines []string) {
	if found := heading.FindStringIndex(text); found != nil {
		text = text[found[1]:]
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && !requestLine.MatchString(line) {
			lines = append(lines, line)
		}
	}
	if len(lines) < 2 {
		return lines
	}
	if strings.Contains(lines[0], "URL") && strings.HasPrefix(lines[1], "http") {
		// This is Chromium's whole panel, whose headings are not copied. The request's headers
		// come last, sorted by name.
		for _, first := range []string{":authority", "accept"} {
			for i, line := range slices.Backward(lines) {
				if strings.EqualFold(strings.TrimSuffix(line, ":"), first) {
					return lines[i:]
				}
			}
		}
	}
	if isUsualName(lines[1]) && !loneName.MatchString(lines[0]) && !nameAndValue.MatchString(lines[0]) {
		return lines[1:] // the selection began after the first name
	}
	return lines
}

// isValue reports whether the line after a lone name is its value, and not the next header.
func isValue(line string) bool {
	name, value, _ := strings.Cut(line, ":")
	return !isUsualName(name) && (!strings.HasPrefix(value, " ") || !httpguts.ValidHeaderFieldName(name))
}

// readJSON reads Firefox's "Copy All", which has a list under a heading in the
// user's language. It also reads an object of names and values.
func (p *pasted) readJSON(text string) error {
	var firefox map[string]struct {
		Headers []struct{ Name, Value string }
	}
	var plain map[string]string
	var errs []error
	switch {
	case json.Unmarshal([]byte(text), &firefox) == nil && len(firefox) == 1:
		for _, section := range firefox {
			for _, header := range section.Headers {
				errs = append(errs, p.add(header.Name, header.Value))
			}
		}
	case json.Unmarshal([]byte(text), &plain) == nil:
		for _, name := range sortedNames(plain) {
			errs = append(errs, p.add(name, plain[name]))
		}
	}
	if len(errs) == 0 {
		return errors.New("this JSON is cut short or holds no headers; in Firefox, use Copy All on the request headers")
	}
	return errors.Join(errs...)
}
