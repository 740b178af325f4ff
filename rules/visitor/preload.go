package visitor

import "strings"

// IsPreload reports whether a browser is fetching a link in case it is clicked. It reads the
// request's headers by their canonical names.
func IsPreload(header func(name string) string) bool {
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		if value := header(name); value != "" && namesPreload(strings.ToLower(value)) {
			return true
		}
	}
	return header("Next-Router-Prefetch") != ""
}

func namesPreload(purpose string) bool {
	return strings.Contains(purpose, "prefetch") ||
		strings.Contains(purpose, "prerender") ||
		strings.Contains(purpose, "preview")
}
