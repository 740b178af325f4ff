package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/linkwriter"
	"github.com/turnout-edge/turnout/rules/plan"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

// testCase is the visit as a test, ready to paste.
type testCase struct {
	Test string `json:"test"`
	// Where says where to paste it, and Line is the line that it goes below, or 0 for the file's end.
	Where string `json:"where"`
	Line  int    `json:"line"`
}

// testCase returns a test of owner. isCurrent says that the files still hold the links as they loaded.
func (t *trial) testCase(owner *entry, isCurrent bool) (testCase, error) {
	item, err := linkwriter.Test(t.shortestTest(owner.link))
	if err != nil {
		return testCase{}, err
	}
	file := "a link file"
	if owner.written != nil {
		t.links.locating.Lock()
		at := owner.written.Diagnose("", "").Position
		t.links.locating.Unlock()
		file = at.File
		if text, err := os.ReadFile(file); err == nil && isCurrent {
			if placed, fits := placeInLink(string(text), at.Line, owner.link, item); fits {
				placed.Where = fmt.Sprintf("paste it below line %d of %s", placed.Line, file)
				return placed, nil
			}
		}
	}
	// A link on one line has no room for tests. A document of its own fits any file.
	name, err := json.Marshal(owner.link.String())
	return testCase{
		Test:  fmt.Sprintf("---\ntests:\n  - {link: %s, %s\n", name, strings.TrimPrefix(item, "- {")),
		Where: "paste it at the end of " + file,
	}, err
}

// shortestTest leaves out what the link supplies, and the headers and cookies that did not count.
func (t *trial) shortestTest(owner *rules.Link) rules.Test {
	test := t.test
	test.Request.Headers = maps.Clone(test.Request.Headers)
	maps.DeleteFunc(test.Request.Headers, func(name, _ string) bool { return !t.headersRead[name] })
	test.Expect = t.decision.Expect()
	// A visitor's bucket differs from one domain to the next, and the test runs on each of its document's.
	for _, variant := range targetsOf(t.decision.Link, t.outcome()) {
		if variant.Variant != "" && variant.Variant == t.decision.Variant && test.Given["bucket"] == "" {
			test.Given = maps.Clone(test.Given)
			test.Given["bucket"] = strconv.FormatFloat(math.Round(variant.Bucket*1e5)/1e5, 'f', -1, 64)
		}
	}
	if !t.passes(test) {
		// They differ each time, as with a plugin's random variable.
		test.Expect.To = ""
		test.Expect.Open = ""
	}
	if test.Request.Headers["Cookie"] != "" {
		test.Request.Headers["Cookie"] = t.neededCookies(test)
	}
	maps.DeleteFunc(test.Request.Headers, func(_, value string) bool { return value == "" })
	if len(test.Request.Headers) == 0 {
		test.Request.Headers = nil
	}
	if test.Request.Host == owner.Domain() {
		test.Request.Host = ""
	}
	if test.Request.Path == owner.Path() {
		test.Request.Path = ""
	}
	return test
}

func (t *trial) outcome() plan.Outcome {
	if t.decision.Link == nil {
		return plan.Outcome{}
	}
	return outcomeNamed(t.decision.Link, t.decision.Rule)
}

// neededCookies returns the test's Cookie header without the cookies that it passes without.
func (t *trial) neededCookies(test rules.Test) string {
	test.Request.Headers = maps.Clone(test.Request.Headers)
	cookies := strings.Split(test.Request.Headers["Cookie"], ";")
	for i := len(cookies) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(cookies), i, i+1)
		test.Request.Headers["Cookie"] = strings.TrimSpace(strings.Join(fewer, ";"))
		if t.passes(test) {
			cookies = fewer
		}
	}
	return strings.TrimSpace(strings.Join(cookies, ";"))
}

func (t *trial) passes(test rules.Test) bool {
	return ruletest.Run(t.compiler, t.links.table, []linkfile.Case{{Test: test}})[0].Passed()
}

var (
	// opensBlock is a key with nothing after it but perhaps a comment.
	opensBlock = regexp.MustCompile(`:\s*(\s#.*)?$`)
	blockKey   = regexp.MustCompile(`^[a-z_]+:(\s|$)`)
)

// placeInLink indents a test for a link that is written as a block, from that line on.
func placeInLink(file string, line int, link *rules.Link, item string) (placed testCase, fits bool) {
	name := link.Slug()
	if name == rules.NotFoundSlug {
		name = "not_found"
	}
	var linkIndent, keyIndent string
	testsLine, number := 0, 0
	merges := false // a key tests would then replace those that the link inherits
	for whole := range strings.Lines(file) {
		number++
		text := strings.TrimSpace(whole)
		if number < line || text == "" || text[0] == '#' {
			continue
		}
		indent := whole[:len(whole)-len(strings.TrimLeft(whole, " "))]
		if number == line {
			if !opensBlock.MatchString(text) || !strings.Contains(text, name) {
				return testCase{}, false
			}
			linkIndent = indent
			continue
		}
		if testsLine != 0 {
			return testCase{Test: indent + item + "\n", Line: testsLine}, strings.HasPrefix(text, "- ")
		}
		if len(indent) <= len(linkIndent) || keyIndent == "" && !blockKey.MatchString(text) {
			break
		}
		keyIndent = cmp.Or(keyIndent, indent)
		merges = merges || indent == keyIndent && strings.HasPrefix(text, "<<")
		if indent == keyIndent && strings.HasPrefix(text, "tests:") {
			if !opensBlock.MatchString(text) {
				return testCase{}, false
			}
			testsLine = number
		}
	}
	text := keyIndent + "tests:\n" + keyIndent + "  " + item + "\n"
	return testCase{Test: text, Line: line}, keyIndent != "" && testsLine == 0 && !merges
}
