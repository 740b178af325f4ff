package location

import "strings"

// The names that a destination can insert, although they are not variables.
const (
	PathName    = "path"
	ClickIDName = "click_id"
	// AppReferrerName is what Google Play passes on to an app after it is installed.
	AppReferrerName = "app.referrer"
)

// Placeholder is a ${name} or ${name:-fallback} in a destination, or the escape $${.
type Placeholder struct {
	Written, Name, Fallback string
	HasFallback, Closed     bool
}

// Cut splits text around its first placeholder. If it has none, hole.Written is "".
func Cut(text string) (before string, hole Placeholder, rest string) {
	start := strings.Index(text, "${")
	switch {
	case start < 0:
		return text, Placeholder{}, ""
	case start > 0 && text[start-1] == '$':
		return text[:start-1], Placeholder{Written: "$${"}, text[start+2:]
	}
	var inner string
	inner, rest, hole.Closed = strings.Cut(text[start+2:], "}")
	hole.Written = text[start : len(text)-len(rest)]
	hole.Name, hole.Fallback, hole.HasFallback = strings.Cut(inner, ":-")
	return text[:start], hole, rest
}

// Inserted returns the names of the values that a destination inserts.
func Inserted(destination string) (names []string) {
	for rest := destination; rest != ""; {
		var hole Placeholder
		_, hole, rest = Cut(rest)
		if hole.Name != "" {
			names = append(names, hole.Name)
		}
	}
	return names
}
