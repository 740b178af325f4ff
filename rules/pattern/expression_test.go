package pattern

import (
	"regexp/syntax"
	"testing"
)

func TestSourceOfMeansWhatTheLibraryWrites(t *testing.T) {
	for _, source := range []string{
		`.+?`, `(?i)straße|[k-m]{2,5}`, `a{3}b{2,}c?`, `^(\d+)\b$`, `[/]|x`, `(a|)*`, `[^a-z]\.html?`, `\pL+`, `a/b`,
	} {
		re, err := parseExpression(source)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := reparsed(t, sourceOf(re)), reparsed(t, re.String()); got != want {
			t.Errorf("%s became %s, want %s", source, got, want)
		}
	}
}

func reparsed(t *testing.T, source string) string {
	re, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		t.Fatal(err)
	}
	return re.String()
}
