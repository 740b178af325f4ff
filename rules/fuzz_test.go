package rules_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/rules"
)

func FuzzLocation(f *testing.F) {
	set := parse(f, `
defaults: {forward_path: true}
links:
  web: https://e.com
  query: "https://e.com/${query.a}?tag=ours#f"
  path: "/${query.a}/${query.b}"
  app: "app:${query.a}/${query.b}/${query.c}"`)
	f.Add("/other.example", "a=%0d%0aX:1&tag=theirs")
	f.Add("\\x\r\n", "b=other.example&c=x")
	f.Fuzz(func(t *testing.T, rest, query string) {
		for slug, start := range map[string]string{"web": "https://e.com", "query": "https://e.com/", "path": "/", "app": "app:"} {
			location := set.Decide(rules.Request{Path: "/" + slug + "/" + rest, Query: query}).Location
			after, kept := strings.CutPrefix(location, start)
			switch {
			case location == "":
			case !kept, strings.ContainsFunc(location, func(r rune) bool { return r <= ' ' || r > '~' }),
				slug == "web" && after != "" && after[0] != '/' && after[0] != '?',
				slug == "path" && strings.IndexAny(after, `/\`) == 0,
				slug == "app" && strings.HasPrefix(after, "//"):
				t.Errorf("%s went to %q", slug, location)
			}
		}
	})
}

func FuzzMatch(f *testing.F) {
	for _, slug := range []string{"a", "Straße/ǅ", "100%", "...", "é!"} {
		f.Add(slug)
	}
	compiler, _ := rules.NewCompiler()
	f.Fuzz(func(t *testing.T, slug string) {
		link, err := compiler.Compile("", slug, &rules.Spec{To: "/x"})
		if err != nil {
			return
		}
		for _, ending := range []string{"", "/", url.PathEscape(").")} {
			request := &rules.Request{Path: rules.EscapeSlug(link.Slug()) + ending}
			if d := compiler.NewEvaluator().Decide(rules.NewTable([]*rules.Link{link}), request); d.Location != "/x" {
				t.Errorf("%q is not found at %s", slug, request.Path)
			}
		}
	})
}
