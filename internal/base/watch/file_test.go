package watch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Without word from the kernel, as on macOS or a network mount, only the text can tell.
func TestWhatLooksCut(t *testing.T) {
	const last = "  last: https://example.com/the-last-link\n"
	start := "links:\n" + strings.Repeat("  some: https://example.com/\n", 100)
	whole := start + last
	for name, c := range map[string]struct {
		text         string
		halfway, cut bool
	}{
		"a link added":            {whole + "  new: /x\n", false, false},
		"added, with no newline":  {whole + "  new: /x", false, false},
		"the first link removed":  {strings.Replace(whole, "  some: https://example.com/\n", "", 1), false, false},
		"the last link made long": {start + "  last: https://example.com/the-very-last-link\n", false, false},
		"the last link removed":   {start, true, false},
		"cut in the last line":    {whole[:len(whole)-5], true, true},
		"cut after half the rows": {"links:\n" + strings.Repeat("  some: https://example.com/\n", 50), true, false},
		"emptied":                 {"", true, true},
	} {
		f := &file{name: filepath.Join(t.TempDir(), "links.yaml")}
		write := func(text string) {
			if err := os.WriteFile(f.name, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			f.see(stat(f.name))
		}
		write(whole)
		f.tell(writerUnknown)
		f.usedEnding = f.told.ending
		write(c.text)
		if halfway, cut := f.mayBeHalfway(), f.inspect().cut; halfway != c.halfway || cut != c.cut {
			t.Errorf("%s: may be halfway %t, and is cut %t", name, halfway, cut)
		}
	}
}

func TestAnEndingIsFoundOnlyAtTheEnd(t *testing.T) {
	alike := "    tags: [" + strings.Repeat("generated, ", 10) + "]\n"
	text := "links:\n  a:\n" + alike + "  b:\n" + alike + "  c:\n" + alike + "  d:\n" + alike
	ending := string(endingOf([]byte(text)))
	if !strings.HasSuffix(text, ending) || !strings.Contains(ending, "d:") || strings.Contains(ending, "links") {
		t.Errorf("got the ending %q", ending)
	}
}
