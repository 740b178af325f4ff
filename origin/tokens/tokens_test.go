package tokens

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnout-edge/turnout/origin/store"
)

const (
	ann = "ann-s3cret-0123456789"
	bob = "bob-s3cret-0123456789"
)

func TestFilesAsPeopleWriteThem(t *testing.T) {
	const digits = "0070000000000000"
	want := &Token{Name: "shop", Access: Write, Scope: store.Scope{"shop.test"}, secret: digits}
	for _, file := range []string{
		"shop: {token: SECRET, access: write, domains: [shop.test]}",
		"\ufeff# ours\r\nshop:\r\n  token: 'SECRET'\r\n  access: Write\r\n  domains: Shop.Test\r\n",
		"---\na: {token: aSECRET, access: read, domains: &d [shop.test]}\nshop: {token: SECRET, access: write, domains: *d}\n---\n",
	} {
		read := parse([]byte(strings.ReplaceAll(file, "SECRET", digits)))
		if got := read.tokens[hashOf(digits)]; read.faults != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", file, got, read.faults)
		}
	}
}

func TestFaultsAreNamedWithoutTheSecret(t *testing.T) {
	const good = "a: {token: SECRET, access: read}\n"
	for file, want := range map[string]string{
		"a: SECRET": "line 1: write NAME",
		"a:\n  token: SECRET\n  access:\u00a0read": "line 3 has a no-break space",
		"- SECRET":           "line 1: write NAME",
		"a: {token: SECRET}": "access: read, write or pop",
		"a: {token: SECRET, access: pop, domains: x.test}":       "takes no domains",
		"a: {token: SECRET, access: write, owner: }":             "owner",
		"a: {token: SECRET, access: write, owner: [x]}":          "owner",
		"a: {token: , access: read}":                             "needs a token",
		"a: {token: s3cret, access: read}":                       "at least 16",
		"a: {token:SECRET}":                                      "the keys are",
		"\na: {token: *SECRET}":                                  "not valid YAML",
		good + good:                                              "line 2: this name is given twice",
		good + "b" + good:                                        "line 2: another name has the same token",
		"a: {token: SECRET, access: write, domain: x.test}":      `"domains"`,
		"a: {token: SECRET, access: write, domains: []}":         "at least one",
		"a:\n  token: SECRET\n  access: write\n  domains:\n":     "at least one",
		"a: {token: SECRET, access: write, domains: ['']}":       "a domain is",
		"a: {token: SECRET, access: write, domains: ['*.test']}": "a domain is",
	} {
		err := errors.Join(parse([]byte(strings.ReplaceAll(file, "SECRET", ann))).faults...)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestOnlyAConfirmedFileGivesAccess(t *testing.T) {
	const (
		annLine = "ann: {token: " + ann + ", access: write}\n"
		bobCut  = "bob:\n  token: " + bob + "\n  access: write\n"
		bobLine = bobCut + "  domains: [a.test, b.test]\n"
	)
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "tokens.yaml")
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		write := func(text string) {
			must(os.WriteFile(path, []byte(text), 0o600))
			must(os.Chtimes(path, time.Time{}, time.Now())) // the real clock may not have moved
		}
		write(annLine + bobLine)
		file, err := Watch(t.Context(), path, slog.New(slog.NewTextHandler(t.Output(), nil)))
		must(err)
		defer file.watcher.Stop(t.Context())
		want := func(after string, wait time.Duration, tokens string, degraded bool) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			got := ""
			for _, secret := range []string{ann, bob, "short"} {
				if token := file.Find(secret); token != nil {
					got += fmt.Sprint(
						token.Name,
						" ",
						map[Access]string{Read: "read", Write: "write"}[token.Access],
						" ",
						token.Scope,
						";",
					)
				}
			}
			if got != tokens || (file.Degraded() != "") != degraded {
				t.Fatalf("after %s: got %q and %q, want %q", after, got, file.Degraded(), tokens)
			}
		}
		const all, settled = "ann write [];bob write [a.test b.test];", 4 * time.Second

		write(annLine + bobCut)
		want("a cut before the domains", settled, all, true)
		write("{{{")
		want("nonsense", settled, all, true)
		write(strings.Replace(annLine, "write", "read", 1) + "oops: [\n" + bobLine)
		want("a narrowing beside broken YAML", settled, "ann read [];bob write [a.test b.test];", true)
		write(strings.Replace(annLine, "}", ", domain: x.test}", 1) + bobLine)
		want("a mistyped narrowing", settled, "bob write [a.test b.test];", true)
		write(strings.Replace(bobLine, "b.test]", "c.test]", 1))
		want("a removal and a change of domains", settled, "bob write [a.test];", true)
		write(annLine + bobLine)
		want("an unconfirmed addition", settled, "bob write [a.test];", true)
		write(annLine + bobLine)
		want("saving it again", settled, all, false)
		write("# " + annLine + bobLine + "oops: [")
		want("a removal beside a fault", settled, "bob write [a.test b.test];", true)
		write(annLine + strings.Replace(bobLine, bob, "short", 1))
		file.Confirm()
		want("a short secret, and SIGHUP", settled, "ann write [];", true)

		must(os.WriteFile(path+".new", []byte(annLine+bobLine), 0o600))
		must(os.Rename(path+".new", path))
		want("a rename", settled, all, false)
		must(os.Remove(path))
		want("a brief deletion", 2*time.Second, all, false)
		want("a lasting one", 2*time.Second, "", true)
	})
}

func TestADomainsEntryNeverWidensAPersonByMistake(t *testing.T) {
	const all, own = "all: {email: '*@a.test', access: write}\n", "one: {email: One@a.test, access: read}\n"
	read := func(text string) set { return parse([]byte(text)).tokens }
	unconfirmed := func(before, after string) set {
		narrowed, _ := read(after).narrow(read(before))
		return narrowed
	}
	for name, c := range map[string]struct {
		tokens set
		want   Access
	}{
		"the domain's entry":   {read(all), Write},
		"their own":            {read(all + own), Read},
		"a faulty one":         {read(all + strings.Replace(own, "read", "reed", 1)), 0},
		"one that is cut away": {unconfirmed(all+own, all), Read},
		"one that is new":      {unconfirmed(all, all+own), Read},
	} {
		if got := c.tokens.find(key{email: "one@a.test"}).Access; got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
