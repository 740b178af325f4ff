package importers

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/sheet"
)

// Tools disagree on what a column called type, code or status holds. So each cell of such a column is
// read as a word, which says by itself what it is about.

// topic is what a word is about.
type topic int

const (
	unknownTopic topic = iota
	statusTopic
	stateTopic
	matchingTopic
	actionTopic
	topics
)

// matching is how a row's source is compared with a path.
type matching int

const (
	// matchAsWritten lets the source's own look decide.
	matchAsWritten matching = iota
	matchExact
	matchWildcard
	matchRegex
	matchStart
	matchEnd
	matchInside
	matchParameters
)

// word is what a cell says.
type word struct {
	topic    topic
	status   int
	matching matching
	paused   bool
	archived bool
	// serves is set for an action that is no fixed redirect.
	serves bool
}

// words is keyed by sheet.Heading.
var words = byName(map[string]word{
	"permanent permanently movedpermanently permanentredirect": {topic: statusTopic, status: http.StatusMovedPermanently},
	"temporary temporarily temporaryredirect found":            {topic: statusTopic, status: http.StatusFound},
	"gone": {topic: statusTopic, status: http.StatusGone},

	"active enabled enable live publish published": {topic: stateTopic},
	archivedTag: {topic: stateTopic, archived: true},
	"inactive disabled disable paused draft pending private unpublished trash trashed deleted": {
		topic: stateTopic, paused: true,
	},

	"exact exactmatch plain equals literal":            {topic: matchingTopic, matching: matchExact},
	"wildcard":                                         {topic: matchingTopic, matching: matchWildcard},
	"regex regexp regexmatch regularexpression":        {topic: matchingTopic, matching: matchRegex},
	"start starts startswith begins beginswith prefix": {topic: matchingTopic, matching: matchStart},
	"end ends endswith suffix":                         {topic: matchingTopic, matching: matchEnd},
	"contains":                                         {topic: matchingTopic, matching: matchInside},

	// Rank Math's "case" asks to ignore letter case, as every link does.
	"url redirect error case":                 {topic: actionTopic},
	"pass passthrough rewrite nothing random": {topic: actionTopic, serves: true},
})

// byName splits keys that hold several names.
func byName[T any](grouped map[string]T) map[string]T {
	single := map[string]T{}
	for names, value := range grouped {
		for name := range strings.FieldsSeq(names) {
			single[name] = value
		}
	}
	return single
}

// statusText also reads 301.0, which data tools write once a column has a gap, and "301 Moved Permanently".
var statusText = regexp.MustCompile(`^(?:HTTP )?([2-5]\d\d)(?:[.,]0+|[ :(].*)?$`)

func wordOf(cell string) word {
	const longest = 40
	if len(cell) > longest || strings.Contains(cell, "/") {
		return word{}
	}
	if found := statusText.FindStringSubmatch(cell); found != nil {
		status, _ := strconv.Atoi(found[1])
		return word{topic: statusTopic, status: status}
	}
	return words[sheet.Heading(cell)]
}

// parseYesNo reads a yes or no as spreadsheets write it. An empty cell is no.
func parseYesNo(cell string) (value, ok bool) {
	cell = strings.TrimSuffix(strings.ToLower(cell), ".0")
	value = slices.Contains([]string{"true", "t", "yes", "y", "1", "on", "enabled"}, cell)
	return value, value || slices.Contains([]string{"", "false", "f", "no", "n", "0", "off", "disabled"}, cell)
}
