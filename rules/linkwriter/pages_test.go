package linkwriter_test

import (
	"testing"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkwriter"
)

func TestPagesAndAppsLoadBack(t *testing.T) {
	set, err := loader.Load("../../examples/links/app-links.yaml")
	if err != nil {
		t.Fatal(err)
	}
	links := []linkwriter.Link{
		{Slug: "empty", Spec: &rules.Spec{Body: new(""), Status: 410}},
		{Slug: "storeless", Spec: &rules.Spec{To: "/x", App: &rules.App{}}},
	}
	for _, entry := range set.Entries {
		links = append(links, linkwriter.Link{Domain: entry.Link.Domain(), Slug: entry.Link.Slug(), Spec: entry.Spec})
	}
	roundTrip(t, links)

	for _, text := range hostile {
		roundTrip(t, []linkwriter.Link{
			{Slug: "body", Spec: &rules.Spec{Body: &text}},
			{Slug: "card", Spec: &rules.Spec{To: "/x", Card: &rules.Card{Title: text + ".", Description: text}}},
		})
	}
}
