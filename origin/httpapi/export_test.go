package httpapi

// Patterns returns the pattern of every route.
func Patterns() (patterns []string) {
	for _, route := range new(Handler).routes() {
		patterns = append(patterns, route.pattern)
	}
	return patterns
}
