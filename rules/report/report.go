// Package report prints what commands find, for people and for CI systems.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/turnout-edge/turnout/rules/linkfile"
)

// The formats.
const (
	Text     = "text"
	JSON     = "json"
	JUnit    = "junit"
	GitHub   = "github"
	Markdown = "markdown"
)

// WriteJSON prints a value indented, with URLs left readable.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Count returns "1 link" or "2 links".
func Count(n int, noun string) string { return english.Plural(n, noun, "") }

// These keep an author's text from ending a workflow command, or starting one.
var (
	githubData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotate prints a GitHub Actions annotation; level is "error" or "warning".
func annotate(w io.Writer, level string, at linkfile.Position, message string) {
	fmt.Fprintf(w, "::%s file=%s,line=%d,col=%d::%s\n", level, githubProperty.Replace(at.File), at.Line, at.Column,
		githubData.Replace(message))
}

func indent(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ")
}

// orEmpty makes JSON show [] in place of null.
func orEmpty[S ~[]E, E any](list S) S {
	if list == nil {
		return S{}
	}
	return list
}
