package importers_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/turnout-edge/turnout/rules/importers"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/ruletest"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

var loader = linkfile.Loader{Compiler: stdvars.Compiler()}

func importText(format, text string) (string, importers.Report, error) {
	var out strings.Builder
	report, err := importers.Import(&out, format, importers.File{Name: "in", Content: strings.NewReader(text)})
	return out.String(), report, err
}

// sample is a testdata/FORMAT.txtar. Its file "messages" has a part of each
// loss and note, in order; "tests.yaml" says how the source answered; the
// others are the input.
type sample struct {
	format, messages, tests string
	inputs                  []txtar.File
}

func samples(t testing.TB) (all []sample) {
	for _, format := range importers.Formats() {
		data, err := os.ReadFile(filepath.Join("testdata", format+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		s := sample{format: format}
		for _, file := range txtar.Parse(data).Files {
			switch file.Name {
			case "messages":
				s.messages = string(file.Data)
			case "tests.yaml":
				s.tests = string(file.Data)
			default:
				s.inputs = append(s.inputs, file)
			}
		}
		all = append(all, s)
	}
	return all
}

func mentions(message, want string) bool {
	start, rest, _ := strings.Cut(want, ": ")
	return strings.Contains(message, start) && strings.Contains(message, rest)
}

func TestImportsAnswerAsTheirSourcesDid(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(s.format, func(t *testing.T) {
			var files []importers.File
			for _, input := range s.inputs {
				files = append(files, importers.File{Name: input.Name, Content: bytes.NewReader(input.Data)})
			}
			var out strings.Builder
			report, err := importers.Import(&out, s.format, files...)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, loss := range report.Losses {
				got = append(got, loss.String())
			}
			got = append(got, report.Notes...)
			if !slices.EqualFunc(got, strings.Split(strings.TrimSpace(s.messages), "\n"), mentions) {
				t.Errorf("messages:\n%s\nwant:\n%s", strings.Join(got, "\n"), s.messages)
			}
			set, err := loader.Parse("links.yaml", []byte(out.String()+"---\n"+s.tests))
			if err != nil || len(set.Tests) == 0 {
				t.Fatalf("no tests ran: %v\n%s", err, &out)
			}
			for _, result := range ruletest.Run(set.Compiler, set.Table, set.Tests) {
				if !result.Passed() {
					t.Errorf("%+v\n%s", result.Test, result.Failure())
				}
			}
		})
	}
}

func TestNothingIsOpenedOrCutShortInSilence(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"csv", "slug,url,Password Protected\na,/x,yes", "imported disabled"},
		{"csv", "slug,url,is_active\na,/x,0", "disabled: true"},
		{"csv", "slug,url,End date\na,/x,14.03.2020", `expires: "2020-03-14"`},
		{"csv", "slug,url,Max clicks\na,/x,\nb,/y,5", `3: "b" is imported without its "Max clicks"`},
		{"bitly", `{"links": [{"id": "bit.ly/a", "long_url": "/x"}], "pagination": {"next": "https://example.com/2"}}`, "fetch the other pages"},
	} {
		out, report, err := importText(c.format, c.text)
		if got := fmt.Sprint(out, report.Losses, report.Notes); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s\ngot %s, %v\nwant %s", c.text, got, err, c.want)
		}
	}
}

func TestSpreadsheetsSaveTheSameLinks(t *testing.T) {
	const plain, want = "slug,url\n007,https://example.com/a\ncafé,https://example.com/b\n", "links:\n  \"007\": https://example.com/a\n  café: https://example.com/b\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, text := range map[string]string{
		"plain": plain, "BOM": "\ufeff" + plain, "UTF-16": utf16,
		"semicolons": "sep=;\n" + strings.ReplaceAll(plain, ",", ";"), "tabs": strings.ReplaceAll(plain, ",", "\t"),
		"CRLF": strings.ReplaceAll(plain, "\n", "\r\n"), "CR": strings.ReplaceAll(plain, "\n", "\r"),
		"capitals": strings.Replace(plain, "slug,url", `"SLUG", Long URL `, 1), "empty rows": strings.ReplaceAll(plain, "\n", ",,\n,,\n\n"),
		"title": "Our \"best\" links; March, 2027\n\n" + plain, "link is the destination": strings.Replace(plain, "url", "link", 1),
	} {
		if got, report, err := importText("csv", text); got != want || err != nil || report.Losses != nil {
			t.Errorf("%s: wrote %q with %v, %v", name, got, report.Losses, err)
		}
	}
}

func TestCampaignColumnsGoIntoTheDestination(t *testing.T) {
	set, report, _ := load(t, "csv", "slug,url,UTM Source,utm_campaign\n"+
		"a,https://example.com/#top,Tom & Jerry,${x}\nb,https://example.com/?utm_source=own,mail,spring\nc,/own,,\n")
	for slug, want := range map[string]string{
		"a": "https://example.com/?utm_source=Tom+%26+Jerry&utm_campaign=%24%7Bx%7D#top",
		"b": "https://example.com/?utm_source=own&utm_campaign=spring",
		"c": "/own",
	} {
		if _, got := ask(t, set, "/"+slug, nil); got != want || report.Notes != nil {
			t.Errorf("%s goes to %s with the notes %q, want %s", slug, got, report.Notes, want)
		}
	}
}

func TestUnreadableFilesWriteNothing(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{
		{"cvs", "", "unknown format"},
		{"csv", "a,https://example.com\n", "add one such as slug,url"},
		{"csv", "slug,url\ncaf\xe9,/x\n", "in:2: this is not UTF-8"},
		{"csv", strings.Repeat("a", 64<<20+1), "at most 64 MiB"},
		{"netlify", "\n", "in is empty"},
		{"cloudflare", "hello\n", "SOURCE_URL,TARGET_URL"},
		{"bitly", `{"message": "FORBIDDEN"}`, "there is no array links"},
		{"bitly", "{\"links\": [\n{\"id\": \"bit.ly/a\"", "in:2: the JSON breaks off"},
		{"netlify", "{\n\"hosting\": {\n\"redirects\": []}}", "import it with the format firebase"},
		{"netlify", "slug,url\na,/x\n", "import it with the format csv"},
		{"netlify", "RewriteEngine On\nRedirect 301 /a /b\n", "Apache"},
		{"netlify", "[[redirects]]\nfrom = /a\n", "in:2: not the TOML"},
		{"netlify", "[build]\npublish = 'x'\n", "has no [[redirects]]"},
		{"csv", "/a /b 301\n", "import it with the format netlify"},
		{"vercel", "[[redirects]]\nfrom = '/a'\n", "import it with the format netlify"},
		{"firebase", `{"redirects": []}`, "import it with the format vercel"},
		{"vercel", "{\"redirects\": [\n{\"source\"", "in:2: the JSON breaks off"},
		{"kutt", "<html>", "in:1: not the JSON"},
		{"shlink", `{"shortUrls": {"data": 7}}`, "expected a list of links"},
	} {
		if out, _, err := importText(c.format, c.text); out != "" || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.40q: wrote %q with error %v, want %q", c.format, c.text, out, err, c.want)
		}
	}
}

func FuzzOutputAlwaysLoads(f *testing.F) {
	for _, s := range samples(f) {
		for _, input := range s.inputs {
			f.Add(s.format, string(input.Data))
		}
	}
	f.Add("netlify", "/ /%2F\n")
	f.Fuzz(func(t *testing.T, format, text string) {
		out, report, err := importText(format, text)
		if err != nil {
			t.Skip()
		}
		if set, err := loader.Parse("links.yaml", []byte(out)); err != nil || len(set.Entries) != report.Links {
			t.Fatalf("want %d links: %v\n%s", report.Links, err, out)
		}
	})
}

func BenchmarkImport100k(b *testing.B) {
	for _, c := range []struct{ format, head, row string }{
		{"csv", "slug,url,title,tags\n", "s%d,https://example.com/p?id=%[1]d,Page %[1]d,a|b\n"},
		{"netlify", "", "/s%d https://example.com/p/%[1]d\n"},
		{"cloudflare", "", "example.com/docs/s%d,https://example.com/p/%[1]d,301,FALSE,FALSE,TRUE,TRUE\n"},
	} {
		text := []byte(c.head)
		for i := range 100_000 {
			text = fmt.Appendf(text, c.row, i)
		}
		b.Run(c.format, func(b *testing.B) {
			for b.Loop() {
				if report, err := importers.Import(io.Discard, c.format,
					importers.File{Content: bytes.NewReader(text)}); report.Links != 100_000 {
					b.Fatal(report.Links, err)
				}
			}
		})
	}
}
