//go:build unix

package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// relativeLink finds the file and the heading in [text](file#heading). A URL has a colon, so it does not match.
	relativeLink = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	// repositoryPath finds a word that starts with one of the repository's top folders and a slash.
	repositoryPath = regexp.MustCompile(
		"[\\s`](?:\\./)?((?:\\.ci|cache|clicks|cmd|console|docs|examples|internal|origin|rules|runtime)/[\\w./@-]*)")
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func prose(page string) string {
	return codeBlock.ReplaceAllString(string(must(os.ReadFile(page))), "")
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestRelativeLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages() {
		for _, match := range relativeLink.FindAllStringSubmatch(prose(page), -1) {
			file, anchor := match[1], match[2]
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(target), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

func TestNamedPathsExist(t *testing.T) {
	paths := 0
	for _, page := range pages() {
		for _, match := range repositoryPath.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
			paths++
			// The dots of a sentence's end, or of a package pattern such as ./rules/..., are not part of the path.
			path := strings.TrimRight(match[1], ".")
			if _, err := os.Stat(filepath.Join(root, path)); err != nil {
				t.Errorf("%s names %s, which is not in the repository", page, path)
			}
		}
	}
	if paths < 20 {
		t.Errorf("found only %d paths", paths)
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := prose(root + "/README.md")
	for _, page := range must(filepath.Glob(root + "/docs/*.md")) {
		name := "docs/" + filepath.Base(page)
		if !strings.Contains(readme, "]("+name+")") {
			t.Errorf("README.md does not link to %s", name)
		}
	}
}
