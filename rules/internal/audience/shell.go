package audience

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

// Flags writes a test's visitor as flags of turnout eval, for a POSIX shell.
func Flags(test rules.Test) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(test.Given)) {
		words = append(words, "--given", Quote(name+"="+test.Given[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(test.Request.Headers)) {
		words = append(words, "-H", Quote(name+": "+test.Request.Headers[name]))
	}
	if test.Request.IP != "" {
		words = append(words, "--ip", Quote(test.Request.IP))
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// Quote makes text one word for a POSIX shell.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
