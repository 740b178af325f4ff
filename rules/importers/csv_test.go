package importers_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/turnout-edge/turnout/rules/importers"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// wantAnswers checks lines of: request, status and any Location.
func wantAnswers(t *testing.T, set *linkfile.Set, answers string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(answers)) {
		want := strings.Fields(line)
		request := want[0]
		if request[0] == '/' {
			request = "https://site.test" + request
		}
		status, location := ask(t, set, request, nil)
		if got := strings.Fields(fmt.Sprint(want[0], " ", status, " ", location)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Each testdata/lists/NAME.txtar has an input named for its format, the answers, and the lines that are listed.
func TestRedirectListsAnswerAsTheirToolsDid(t *testing.T) {
	names, _ := filepath.Glob("testdata/lists/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			parts := map[string]string{}
			for _, file := range archive.Files {
				parts[file.Name] = string(file.Data)
			}
			format := archive.Files[0].Name
			set, report, out := load(t, format, parts[format])
			t.Log(out)
			wantAnswers(t, set, parts["answers"])
			var listed []string
			for _, loss := range report.Losses {
				listed = append(listed, loss.String())
			}
			want := slices.Collect(strings.Lines(parts["listed"]))
			if !slices.EqualFunc(
				listed,
				want,
				func(got, want string) bool { return mentions(got, strings.TrimSpace(want)) },
			) {
				t.Errorf("listed:\n%s\nwant:\n%s", strings.Join(listed, "\n"), parts["listed"])
			}
		})
	}
}

// NAME.csv or NAME.FORMAT.* is an input, and NAME.want has its answers.
func TestSampleExportsAnswerAsWanted(t *testing.T) {
	data := os.Getenv("TURNOUT_TEST_DATA")
	names, _ := filepath.Glob(filepath.Join(data, "cases", "imports", "*.want"))
	if data == "" || names == nil {
		t.Skip("TURNOUT_TEST_DATA has no sample exports")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			inputs, _ := filepath.Glob(strings.TrimSuffix(name, "want") + "*")
			input := slices.DeleteFunc(inputs, func(other string) bool { return other == name })[0]
			text, textErr := os.ReadFile(input)
			answers, answersErr := os.ReadFile(name)
			if err := errors.Join(textErr, answersErr); err != nil {
				t.Fatal(err)
			}
			set, report, _ := load(t, strings.Split(filepath.Base(input), ".")[1], string(text))
			wantAnswers(t, set, string(answers))
			if report.Losses != nil {
				t.Errorf("listed %v", report.Losses)
			}
		})
	}
}

func TestAColumnIsDecidedByItsValuesToo(t *testing.T) {
	for text, want := range map[string]string{
		"code,url\na,/x\n404,/y\nb,/z":                                "/404 302 /y",
		"Old URL,New URL,Type\na.html,/x,301 Moved Permanently":       "/a.html 301 /x",
		"Original URL,New URL\n/a,/x":                                 "/a 302 /x",
		"Original URL,Short URL\nhttps://example.com/,site.test/a":    "/a 302 https://example.com/",
		"slug,url,target\na,/x,_blank":                                "/a 302 /x",
		"Short link,Destination,Source\nsite.test/a,/x,newsletter":    "/a 302 /x",
		"source,from,to\nnewsletter,/a,/x":                            "/a 302 /x",
		"from,to,Weiterleitung,hits\n/a,/x,308,301":                   "/a 308 /x",
		"from,to,hits\n/a,/x,301":                                     "/a 302 /x",
		"from,to,Zustand\n/a,/x,inactive":                             "/a 404",
		"from,to,status\n/a,/x,0":                                     "/a 404",
		"source,dest\nsite.test/a,https://example.com/":               "/a 302 https://example.com/",
		"source,destination,permanent\n/a,/x,true":                    "/a 301 /x",
		"source,destination,permanent,preserveQueryParams\n/a,/x,1,0": "/a?b 308 /x",
		"target_url,subpath_matching,source_url\n/x,true,site.test/a": "/a/b 301 /x",
	} {
		t.Run(text, func(t *testing.T) {
			set, report, _ := load(t, "csv", text)
			wantAnswers(t, set, want)
			if report.Losses != nil {
				t.Errorf("listed %v", report.Losses)
			}
		})
	}
}

func TestAnAmbiguousColumnMustBeNamed(t *testing.T) {
	for _, c := range []struct{ text, meaning, heading, want string }{
		{"code,url\n301,/x\n302,/y", "slug", "code", "/301 302 /x"},
		{"from,to,New URL\n/a,/x,/y", "destination", "new_url", "/a 302 /y"},
		{"from,old,to\n/a,/b,/x", "slug", "old", "/b 302 /x"},
		{"from,to,code,type\n/a,/x,301,302", "status", "code", "/a 301 /x"},
		{"Alt,to\n/a,/x", "slug", "Alt", "/a 302 /x"},
	} {
		if out, _, err := importText("csv", c.text); out != "" || err == nil || !strings.Contains(err.Error(), "--column") {
			t.Errorf("%q: wrote %q with the error %v", c.text, out, err)
		}
		options := importers.Options{Domain: "site.test", Columns: []importers.Column{{c.meaning, c.heading}}}
		var out bytes.Buffer
		_, importErr := options.Import(&out, "csv", importers.File{Content: strings.NewReader(c.text)})
		set, err := loader.Parse("links.yaml", out.Bytes())
		if err := errors.Join(importErr, err); err != nil {
			t.Fatal(err)
		}
		wantAnswers(t, set, c.want+"\nhttps://other.test"+strings.Fields(c.want)[0]+" 404")
	}
}
