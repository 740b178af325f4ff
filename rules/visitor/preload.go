// Package preload tells the request with which a browser fetches a link in case it is clicked.
package preload

import "strings"

// Is reads a request's headers by their canonical names.
func Is(header func(name string) string) bool {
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
