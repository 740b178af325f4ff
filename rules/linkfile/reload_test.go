package linkfile_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/turnout-edge/turnout/internal/base/watch"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/pattern"
	"github.com/turnout-edge/turnout/rules/plan"
)

func writeFile(t testing.TB, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// alikePatterns returns patterns that count against one limit.
func alikePatterns(file, count int) string {
	text := "patterns:\n"
	for i := range count {
		text += fmt.Sprintf("  /p/{x}-%d-%d: /to\n", file, i)
	}
	return text
}

// randomDocument draws on so few names that files often clash, and depend on each other.
func randomDocument(random *rand.Rand, file int) string {
	slug := func() string { return fmt.Sprint("s", random.IntN(12)) }
	text := strings.Repeat("# moves the lines\n", random.IntN(3))
	text += []string{"", "", "", "domain: a.example\n", "domain: [a.example, b.example]\n"}[random.IntN(5)]
	switch random.IntN(12) {
	case 0:
		return text + fmt.Sprintf("apps: {ios: [{id: ABCDE12345.com.example.app%d}]}\n", random.IntN(2))
	case 1:
		return text + "links:\n  .well-known/apple-app-site-association: {body: mine}\n"
	case 2, 3:
		return text + fmt.Sprintf("tests:\n  - {link: %s, expect: /to}\n", slug())
	case 4:
		return text + alikePatterns(file, pattern.MaxAlike/2+1)
	case 5:
		return text + fmt.Sprintf("patterns:\n  /%s/{x}: /to\nnot_found: /lost\n", slug())
	case 6:
		return text + fmt.Sprintf("links:\n  %s: %s\n", slug(), []string{"{too: /x}", "[", "/refused"}[random.IntN(3)])
	}
	return text + fmt.Sprintf("links:\n  %s: /v%d\n  %s: {to: /to, aliases: [%s]}\n",
		slug(), random.IntN(100), slug(), slug())
}

// describeLoad returns a table's links in order, or the error.
func describeLoad(table *rules.Table, err error) string {
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for i := range table.Len() {
		link := table.Link(i)
		for _, name := range link.Names() {
			fmt.Fprintln(&text, link, name.Slug, table.Named(link.Domain(), name.Slug) == link, firstText(link))
		}
	}
	return text.String()
}

func firstText(link *rules.Link) string { return link.Destination(&plan.Choice{}) }

func TestReloadingChangedFilesEqualsLoadingThemAll(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	strict := false
	admit := func(link *rules.Link) error {
		if strict && firstText(link) == "/refused" {
			return errors.New("not admitted")
		}
		return nil
	}
	loadAll := func() (*rules.Table, error) {
		set, err := linkfile.Load(".")
		if err != nil {
			return nil, err
		}
		var refused linkfile.Errors
		for _, entry := range set.Entries {
			if err := admit(entry.Link); err != nil {
				refused = append(refused, entry.Diagnose("", err.Error()))
			}
		}
		if refused != nil {
			return nil, refused
		}
		return set.Table, nil
	}
	reloader := linkfile.Reloader{Paths: []string{"."}, Admit: admit}
	texts := map[string]string{}
	var seen strings.Builder
	for step := range 400 {
		file := random.IntN(5)
		name := fmt.Sprint(file, ".yaml")
		text := randomDocument(random, file)
		if random.IntN(3) == 0 {
			text += "---\n" + randomDocument(random, file)
		}
		writeFile(t, name, text)
		if file > 0 && random.IntN(8) == 0 {
			text = ""
			_ = os.Remove(name)
		}
		strict = random.IntN(3) == 0
		table, err := reloader.Load(linkfile.Reload{})
		got := describeLoad(table, err)
		if want := describeLoad(loadAll()); got != want {
			t.Fatalf("step %d: the reload gives\n%s\nand a full load\n%s", step, got, want)
		}
		seen.WriteString(got)
		if err == nil {
			texts[name] = text
		} else if random.IntN(5) > 0 { // most faults are undone at once
			for file := range 5 {
				name := fmt.Sprint(file, ".yaml")
				writeFile(t, name, texts[name]+"\n---\nlinks: {}\n")
			}
		}
	}
	for _, outcome := range []string{
		"is already taken", "the pattern", "not_found for", "there is no link", "several domains", "other apps",
		"patterns differ", "not admitted", "not valid YAML", "true mine", "applinks",
	} {
		if !strings.Contains(seen.String(), outcome) {
			t.Errorf("no edit led to %q", outcome)
		}
	}
}

func TestOnlyThePatternThatPassesALimitIsReported(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "a.yaml", alikePatterns(0, pattern.MaxAlike-1))
	writeFile(t, "b.yaml", alikePatterns(1, 5)+"  /unread/{x}: {too: /x}\n")
	writeFile(t, "c.yaml", alikePatterns(2, pattern.MaxAlike+1))
	_, err := linkfile.Load(".")
	if faults, _ := errors.AsType[linkfile.Errors](err); len(faults) != 1 || faults[0].String() != "b.yaml:3:3" {
		t.Fatal(err)
	}
}

func TestAReloadParsesOnlyChangedFilesAndLetsTheOldTableGo(t *testing.T) {
	t.Chdir(t.TempDir())
	var same strings.Builder
	same.WriteString("tests: [{link: edited, expect: /to}]\npatterns:\n  /p/{x}: /${path.x}\nlinks:\n")
	for i := range 200 {
		fmt.Fprintf(&same, "  l%d: {to: /to, aliases: [a%[1]d], rules: [{when: {os: ios}, to: /ios}]}\n", i)
	}
	writeFile(t, "same.yaml", same.String())
	reloader := linkfile.Reloader{Paths: []string{"."}}
	var first weak.Pointer[rules.Link]
	edits := 0
	allocations := func(how linkfile.Reload) float64 {
		return testing.AllocsPerRun(1, func() {
			edits++
			writeFile(t, "edited.yaml", fmt.Sprint("links:\n  edited: /v", edits))
			table, err := reloader.Load(how)
			if err != nil {
				t.Fatal(err)
			}
			if edits == 1 {
				first = weak.Make(table.Link(0))
			}
		})
	}
	changed := allocations(linkfile.Reload{})
	runtime.GC()
	if first.Value() != nil {
		t.Error("the first table is still held")
	}
	if all := allocations(linkfile.Reload{Everything: true}); changed > all/4 {
		t.Errorf("an edit takes %v allocations, and parsing everything %v", changed, all)
	}
}

func TestAnAuthorsLinkReplacesTheAssociationOfAnUnfinishedFile(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "apps.yaml", "apps: {ios: [{id: ABCDE12345.com.example.app}]}\n")
	reloader := linkfile.Reloader{Paths: []string{"."}}
	if _, err := reloader.Load(linkfile.Reload{}); err != nil {
		t.Fatal(err)
	}
	writeFile(t, "apps.yaml", "apps: {io")
	how := linkfile.Reload{Watcher: unfinished("apps.yaml")}
	for _, c := range []struct{ links, want string }{
		{"{.well-known/apple-app-site-association: {body: mine}}", "mine"},
		{"{}", "applinks"},
	} {
		writeFile(t, "own.yaml", "links: "+c.links)
		if got := describeLoad(reloader.Load(how)); !strings.Contains(got, c.want) {
			t.Errorf("with links: %s the table has\n%s", c.links, got)
		}
	}
}

// unfinished is a watcher for which one file is being written, and the others are confirmed.
type unfinished string

func (u unfinished) Status(name string) watch.Status {
	return watch.Status{Finished: name != string(u), Confirmed: true}
}

func (unfinished) Postpone(string) {}
