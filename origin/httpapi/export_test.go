package service

// Patterns returns the pattern of every route.
func Patterns() (patterns []string) {
	for _, route := range new(Service).routes() {
		patterns = append(patterns, route.pattern)
	}
	return patterns
}
