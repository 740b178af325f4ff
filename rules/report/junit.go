package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/turnout-edge/turnout/rules/ruletest"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	File    string      `xml:"file,attr"`
	Line    int         `xml:"line,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Output  string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

func (t Tests) writeJUnit(w io.Writer) error {
	suite := junitSuite{
		Name:     "turnout",
		Tests:    len(t.Errors) + len(t.Results),
		Failures: t.failed(),
		Errors:   len(t.Errors),
	}
	for _, d := range t.Errors {
		suite.Cases = append(suite.Cases,
			junitCase{d.String(), d.File, d.File, d.Line, nil, &junitFault{d.Message, d.Error()}, ""})
	}
	for i := range t.Results {
		r := &t.Results[i]
		c := junitCase{Name: ruletest.Name(r.Case), Class: r.Position.File, File: r.Position.File, Line: r.Position.Line}
		if detail := r.Failure(); detail != "" {
			first, _, _ := strings.Cut(detail, "\n")
			c.Failure = &junitFault{first, detail}
		}
		suite.Cases = append(suite.Cases, c)
	}
	if t.Coverage != nil {
		suite.Cases = append(suite.Cases, t.coverageCase())
		suite.Tests++
	}
	if t.shortfall() != "" {
		suite.Failures++
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
