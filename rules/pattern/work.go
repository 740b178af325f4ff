package pattern

import (
	"io"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// maxWork bounds what matching one request's path may take. Its unit is
// about what one thread of an expression spends on one character.
//
// The work is counted, and not timed, so that a path gets the same answer in a test and on a busy server.
const maxWork = 700_000

// The work of other steps.
const (
	// bytesPerWork is for plain scans and copies of a path, and cellsPerWork for the table of fitting.
	bytesPerWork = 64
	cellsPerWork = 2
	// stepWork is for a node of a tree, or a pattern that is tried.
	stepWork = 4
)

// TooCostly reports whether the path has used up its work. Matches since its ResetWork then mean nothing.
func (p *Path) TooCostly() bool { return p.work > maxWork }

// ResetWork begins the count for another request.
func (p *Path) ResetWork() { p.work = 0 }

// SpendScan counts one pass over so many bytes.
func (p *Path) SpendScan(bytes int) { p.work += stepWork + bytes/bytesPerWork }

// expression is a regexp, and the most work that it does for one character.
type expression struct {
	*regexp.Regexp
	weight int
}

// weightOf bounds the threads of a program that one character can keep alive. Of its
// literal characters, only those that equal that one count.
func weightOf(program *syntax.Prog) int {
	branches, classes, commonest := 0, 0, 0
	literals := map[rune]int{}
	for _, instruction := range program.Inst {
		switch {
		case instruction.Op == syntax.InstAlt || instruction.Op == syntax.InstAltMatch:
			branches++
		case len(instruction.Rune) == 1:
			literal := Fold(instruction.Rune[0])
			literals[literal]++
			commonest = max(commonest, literals[literal])
		case len(instruction.Rune) > 1:
			classes++
		}
	}
	if branches == 0 {
		return 2
	}
	return (2 + branches + classes + commonest) * (8 + program.NumCap) / 10
}

// prepay counts the most work that an expression could do on a text, and reports true, while there
// is plenty left. After that, the slower way of a meteredText counts only what is really read.
func (p *Path) prepay(e *expression, text string) bool {
	worst := e.weight * len(text)
	if p.work+worst > maxWork/4 {
		p.metered = meteredText{rest: text, weight: e.weight, path: p}
		return false
	}
	p.work += worst
	return true
}

func (p *Path) matches(e *expression, text string) bool {
	if p.prepay(e, text) {
		return e.MatchString(text)
	}
	return e.MatchReader(&p.metered)
}

func (p *Path) submatches(e *expression, text string) []int {
	if p.prepay(e, text) {
		return e.FindStringSubmatchIndex(text)
	}
	return e.FindReaderSubmatchIndex(&p.metered)
}

// meteredText is an io.RuneReader that ends early when its path's work is used up.
type meteredText struct {
	rest   string
	weight int
	path   *Path
}

func (m *meteredText) ReadRune() (r rune, size int, err error) {
	m.path.work += m.weight
	if m.rest == "" || m.path.TooCostly() {
		return 0, 0, io.EOF
	}
	r, size = utf8.DecodeRuneInString(m.rest)
	m.rest = m.rest[size:]
	return r, size, nil
}
