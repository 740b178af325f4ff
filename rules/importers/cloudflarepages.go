package importers

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	pagesReference = regexp.MustCompile(`:([A-Za-z]\w*)`)
	pagesStatuses  = []int{
		http.StatusOK, http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
	}
)

// readCloudflarePages reads lines of: source destination [status].
func readCloudflarePages(c *collection, src source) error {
	for at, words := range src.wordsByLine() {
		l := &line{at: at, source: words[0], status: http.StatusFound}
		c.addLine(l, c.readPagesLine(l, words))
		if l.refusal == nil && !isRedirect(l.status) {
			c.reportOnce(l, "%q has status 200, which is not a redirect: it is not found", l.source)
		}
	}
	return nil
}

func (c *collection) readPagesLine(l *line, words []string) (err error) {
	if len(words) == 3 {
		l.status, _ = strconv.Atoi(words[2])
	}
	switch {
	case len(words) < 2 || len(words) > 3:
		return errors.New("it is not a source, a destination and perhaps a status, so Pages ignores it")
	case !slices.Contains(pagesStatuses, l.status):
		return fmt.Errorf("it has the status %s, so Pages ignores it", words[2])
	case strings.Contains(l.source, "://"):
		return errors.New("its source has a host, so Pages ignores it")
	case strings.Count(l.source, "*") > 1:
		return errors.New("its source has more than one *, so Pages ignores it")
	}
	t := target{written: rooted(words[1]), reference: pagesReference}
	beforeFragment, _, _ := strings.Cut(t.written, "#")
	l.keepsQuery = !strings.Contains(beforeFragment, "?")
	if l.status == http.StatusOK { // it keeps its place, so that the lines below do not take its visitors
		l.status = http.StatusNotFound
		t.written = ""
	}
	path, _ := cutSuffixes(rooted(l.source))
	expression := pagesReference.ReplaceAllString(regexp.QuoteMeta(path), "(?P<$1>"+oneSegment+")")
	l.routes, err = c.routesOf(l, t, strings.Replace(expression, `\*`, "(?P<splat>.*)", 1))
	return err
}
