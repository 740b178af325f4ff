package visitor

import "strings"

// IsSiteFile reports whether a path, without its leading slash, is one that browsers, crawlers
// and phones ask any site for by themselves.
func IsSiteFile(path string) bool {
	switch path {
	case "robots.txt", "site.webmanifest", "manifest.webmanifest", "manifest.json", "browserconfig.xml":
		return true
	}
	return strings.HasPrefix(path, ".well-known/") || isIcon(path)
}

// isIcon takes names with a size too, such as favicon-32x32.png.
func isIcon(path string) bool {
	named := strings.HasPrefix(path, "favicon") || strings.HasPrefix(path, "apple-touch-icon") ||
		strings.HasPrefix(path, "android-chrome-")
	return named && !strings.Contains(path, "/") &&
		(strings.HasSuffix(path, ".png") || strings.HasSuffix(path, ".ico") || strings.HasSuffix(path, ".svg"))
}
