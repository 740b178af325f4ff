package linkfile

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// findings is what has been gathered, from one file or from all of them.
type findings struct {
	Loader
	entries      []*Entry
	cases        []pendingCase
	associations []associationFile
	advice       []Diagnostic
	json         *keptJSON
	faults       []fault
	reported     map[fault]bool
}

type fault struct {
	place
	message string
}

type place struct {
	source *source
	at     span
}

func (p place) position() Position {
	return Position{p.source.name, int(p.at.line), int(p.at.column)}
}

// fileStart is where a message about a whole file points.
var fileStart = newSpan(1, 1, 0)

func (l Loader) newFindings() findings {
	return findings{Loader: l, json: newKeptJSON(), reported: map[fault]bool{}}
}

// report records a fault once, however many links share the anchor that has it.
func (f *findings) report(src *source, at span, message string) {
	if found := (fault{place{src, at}, message}); !f.reported[found] {
		f.reported[found] = true
		f.faults = append(f.faults, found)
	}
}

// part is what one file says, before it is checked against the other files.
type part struct {
	findings
	src      *source
	claims   []writtenClaim
	patterns []domainPattern
	// blank is set for a file that Set.Blank lists.
	blank bool
}

// reader reads one file into its part.
type reader struct {
	*part
	limits *patternLimits
	d      *decoder
	// faulty has the fields in which the decoder has found a fault, which the compiler would only repeat.
	faulty map[string]bool
	// fields interns the names of the fields whose places are kept.
	fields map[string]*string
	// copies counts the links that lists of domains have added.
	copies int
}

func (l Loader) read(f file, limits *patternLimits) *part {
	text, err := withoutByteOrderMark(f.text)
	r := &reader{
		part:   &part{findings: l.newFindings(), src: &source{name: f.name, data: text}},
		limits: limits,
		faulty: map[string]bool{},
		fields: map[string]*string{},
	}
	if f.err != nil {
		r.report(&source{name: f.name}, fileStart, f.err.Error())
	} else if f.earlier != nil {
		r.recall(f.earlier, f.unfinished)
	} else if bad := firstUnreadable(text); err != nil || bad >= 0 {
		r.report(
			r.src,
			spanAt(text, max(bad, 0)),
			"this is a control character, or the file is not UTF-8; save it as UTF-8",
		)
	} else if past := findLongList(text); past >= 0 {
		r.report(&source{name: f.name}, spanAt(text, past), longList)
	} else {
		r.blank = true
		r.documents()
		r.finishJSON()
	}
	return r.part
}

func spanAt(text []byte, offset int) span {
	before := text[:offset]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return newSpan(bytes.Count(before, []byte("\n"))+1, column, 1)
}

// withoutByteOrderMark also turns UTF-16 into UTF-8.
func withoutByteOrderMark(text []byte) ([]byte, error) {
	if len(text) == 0 || text[0] < utf8.RuneSelf {
		return text, nil // with no copy
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return text, err
}

// firstUnreadable finds what the YAML parser would refuse without saying where.
func firstUnreadable(data []byte) int {
	for i := 0; i < len(data); {
		if ' ' <= data[i] && data[i] <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if r < ' ' && r != '\n' && r != '\r' && r != '\t' || r == 0x7f || r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
	return -1
}
