package console

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// secretName finds the headers that may hold a credential, and so never go into a URL.
var secretName = regexp.MustCompile(
	`(?i)cookie|auth|token|secret|key|pass|session|credential|signature|jwt|csrf|xsrf|bearer|assertion`)

// shared returns the form as a URL may hold it. Of the pasted headers it keeps those
// that go into the answer or into a variable, unless they may be secret.
func (t *trial) shared(v visit, pasted map[string]string, headersSeen map[string]bool) visit {
	v.Given = t.test.Given
	var lines strings.Builder
	for _, name := range sortedNames(pasted) {
		value := shareable(name, pasted[name])
		if value != pasted[name] && t.headersRead[name] && !slices.Contains(v.Withheld, name) {
			v.Withheld = append(v.Withheld, name)
		}
		if value != "" && headersSeen[name] {
			lines.WriteString(name + ": " + value + "\n")
		}
	}
	v.Headers = lines.String()
	return v
}

// withQuery adds a pasted request's query to the form's path, without the parameters that may be secret.
func (v visit) withQuery(query string) visit {
	pairs := strings.Split(query, "&")
	kept := slices.DeleteFunc(slices.Clone(pairs), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return secretName.MatchString(name)
	})
	if len(kept) < len(pairs) {
		v.Withheld = append(slices.Clone(v.Withheld), "a part of the pasted query")
	}
	if len(kept) > 0 {
		path, _, _ := strings.Cut(strings.TrimSpace(v.Path), "#")
		v.Path = path + "?" + strings.Join(kept, "&")
	}
	return v
}

// withoutHeaders is what can be shared of a form that made no request.
func (v visit) withoutHeaders() visit {
	if strings.TrimSpace(v.Headers) != "" && len(v.Withheld) == 0 {
		v.Withheld = []string{"the pasted headers"}
	}
	v.Headers = ""
	if u, err := url.Parse(v.Path); err == nil && u.User != nil {
		u.User = nil
		v.Path = u.String()
	}
	v.Given = v.pins()
	return v
}

// shareable returns the part of a header that can hold no credential.
func shareable(name, value string) string {
	if secretName.MatchString(name) || strings.HasPrefix(value, "Bearer ") || strings.HasPrefix(value, "Basic ") {
		return ""
	}
	if name != "Referer" {
		return value
	}
	u, err := url.Parse(value)
	if err != nil {
		return ""
	}
	if u.User == nil && u.RawQuery == "" && u.Fragment == "" {
		return value
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
