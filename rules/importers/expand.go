package importers

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// Vercel's sources, and Firebase's globs and expressions, are first written as regular
// expressions. This file turns one into its alternatives, each of which is near
// to a pattern: /docs(/(.*))? is "/docs", or "/docs/" and a rest.

// token is a piece of an alternative, or a mark between two pieces.
type token struct {
	piece
	mark  mark
	group *syntax.Regexp
}

type mark int

const (
	noMark mark = iota
	groupStart
	groupEnd
	pathEnd   // $
	lookahead // (?!...), which is in group
)

// alternative is one of the forms in which an expression can match.
type alternative []token

const (
	maxAlternatives = 256
	// maxUnrolled is how many segments stand in for a repetition that a pattern cannot have.
	maxUnrolled = 3
	// lookaheadName names the groups that stand for (?!...), which Go does not parse.
	lookaheadName = "not__"
)

var (
	errTooManyAlternatives = fmt.Errorf("it has more than %d alternatives", maxAlternatives)
	// lookaround skips escapes and classes, to find (?! and its kin.
	lookaround = regexp.MustCompile(`\\.|\[(?:\\.|[^\]\\])*\]|\(\?<?[!=]`)
)

func parseExpression(source string) (*syntax.Regexp, error) {
	var err error
	source = lookaround.ReplaceAllStringFunc(source, func(found string) string {
		if found == "(?!" {
			return "(?P<" + lookaheadName + ">"
		} else if found[0] == '(' {
			err = fmt.Errorf("%s...) has no equivalent", found)
		}
		return found
	})
	if err != nil {
		return nil, err
	}
	re, err := syntax.Parse(source, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("its expression cannot be read: %s", fault.Code)
	}
	return re, err
}

// expander finds the alternatives of expressions.
type expander struct {
	// narrowed is set if a repetition was cut off at maxUnrolled.
	narrowed bool
	err      error
}

func one(p piece) []alternative { return []alternative{{{piece: p}}} }

// nothing is the one alternative that matches empty text.
func nothing() []alternative { return []alternative{nil} }

func (e *expander) expand(re *syntax.Regexp) []alternative {
	switch re.Op {
	case syntax.OpNoMatch:
		return nil
	case syntax.OpEmptyMatch, syntax.OpBeginText, syntax.OpBeginLine:
		return nothing()
	case syntax.OpEndText, syntax.OpEndLine:
		return []alternative{{{mark: pathEnd}}}
	case syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		e.err = errors.New(`\b has no equivalent`)
		return nil
	case syntax.OpLiteral:
		return one(piece{text: literalOf(re)})
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return one(piece{expression: "."})
	case syntax.OpCapture:
		return e.group(re)
	}
	if alternatives, ok := e.inSegment(re); ok {
		return alternatives
	}
	switch re.Op {
	case syntax.OpCharClass:
		return append(one(piece{expression: re.String()}), one(piece{text: "/"})...)
	case syntax.OpConcat:
		alternatives := nothing()
		for _, sub := range re.Sub {
			alternatives = e.product(alternatives, e.expand(sub))
		}
		return alternatives
	case syntax.OpAlternate:
		var alternatives []alternative
		for _, sub := range re.Sub {
			alternatives = append(alternatives, e.expand(sub)...)
		}
		return alternatives
	case syntax.OpQuest:
		return append(e.expand(re.Sub[0]), nil)
	}
	return e.repeat(re)
}

func literalOf(re *syntax.Regexp) string {
	if re.Flags&syntax.FoldCase != 0 {
		return strings.ToLower(string(re.Rune))
	}
	return string(re.Rune)
}

func (e *expander) group(re *syntax.Regexp) []alternative {
	if re.Name == lookaheadName {
		return []alternative{{{mark: lookahead, group: re.Sub[0]}}}
	}
	alternatives := e.expand(re.Sub[0])
	for i, inner := range alternatives {
		alternatives[i] = slices.Concat(
			alternative{{mark: groupStart, group: re}},
			inner,
			alternative{{mark: groupEnd, group: re}},
		)
		for j := range alternatives[i] {
			if t := &alternatives[i][j]; t.mark == noMark && t.isCapture() && t.name == "" {
				t.name = re.Name
			}
		}
	}
	return alternatives
}

func (e *expander) product(firsts, seconds []alternative) (alternatives []alternative) {
	if len(firsts)*len(seconds) > maxAlternatives {
		e.err = errTooManyAlternatives
		return nil
	}
	for _, first := range firsts {
		for _, second := range seconds {
			alternatives = append(alternatives, slices.Concat(first, second))
		}
	}
	return alternatives
}

// inSegment makes one capture of an expression that stays inside a segment. A capture is never
// empty, so an expression that may be has a second alternative.
func (e *expander) inSegment(re *syntax.Regexp) (alternatives []alternative, ok bool) {
	if !staysInSegment(re) {
		return nil, false
	}
	if texts, finite := textsOf(re); finite && re.Op != syntax.OpCharClass {
		filled := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
		if len(filled) == 1 {
			alternatives = one(piece{text: filled[0]})
		} else if len(filled) > 1 {
			for i := range filled {
				filled[i] = regexp.QuoteMeta(filled[i])
			}
			alternatives = one(piece{expression: strings.Join(filled, "|")})
		}
		if len(filled) < len(texts) {
			alternatives = append(alternatives, nil)
		}
		return alternatives, true
	}
	if re.Op == syntax.OpStar {
		return append(e.expand(&syntax.Regexp{Op: syntax.OpPlus, Sub: re.Sub}), nil), true
	}
	if re.Op == syntax.OpPlus && re.Sub[0].Op == syntax.OpCharClass && takesAll(re.Sub[0], "/") {
		return one(piece{lazy: re.Flags&syntax.NonGreedy != 0}), true
	}
	source := re.String()
	if whole, err := regexp.Compile("^(?:" + source + ")$"); err != nil || whole.MatchString("") {
		return nil, false
	}
	return one(piece{expression: source}), true
}

// staysInSegment reports whether an expression has no slash, and no group or anchor to keep track of.
func staysInSegment(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return !slices.Contains(re.Rune, '/')
	case syntax.OpCharClass:
		return !classHas(re, '/')
	case syntax.OpCapture, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpBeginText, syntax.OpBeginLine,
		syntax.OpEndText, syntax.OpEndLine:
		return false
	}
	return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !staysInSegment(sub) })
}

func classHas(class *syntax.Regexp, r rune) bool {
	for pair := range slices.Chunk(class.Rune, 2) {
		if pair[0] <= r && r <= pair[1] {
			return true
		}
	}
	return false
}

// takesAll reports whether an expression is one character that may be any in a path, but for those listed.
func takesAll(re *syntax.Regexp, but string) bool {
	if re.Op != syntax.OpCharClass {
		return re.Op == syntax.OpAnyChar || re.Op == syntax.OpAnyCharNotNL
	}
	for r := '!'; r <= '~'; r++ {
		if !classHas(re, r) && !strings.ContainsRune("?#"+but, r) {
			return false
		}
	}
	return classHas(re, unicode.MaxRune)
}

// repeat expands a repetition that may cross a slash.
func (e *expander) repeat(re *syntax.Regexp) (alternatives []alternative) {
	sub := re.Sub[0]
	least := re.Min
	most := re.Max
	if re.Op != syntax.OpRepeat {
		least, most = 0, -1
		if re.Op == syntax.OpPlus {
			least = 1
		}
	}
	switch {
	case most < 0 && least <= 1 && takesAll(sub, ""):
		return one(piece{rest: true, filled: least == 1})
	case most < 0 && least <= 1 && sub.Op == syntax.OpCharClass:
		alternatives = e.unroll(piece{expression: sub.String() + "+"})
		if least == 0 {
			alternatives = append(alternatives, nil)
		}
		return alternatives
	case most < 0 || most > least+maxUnrolled:
		e.narrowed = true
		most = max(least, maxUnrolled-1)
	}
	once, repeated := e.expand(sub), nothing()
	for count := 0; count <= most && e.err == nil; count++ {
		if count > 0 {
			repeated = e.product(repeated, once)
		}
		if count >= least {
			alternatives = slices.Concat(repeated, alternatives)
		}
	}
	return alternatives
}

// unroll returns up to maxUnrolled segments of one capture each, the most first.
func (e *expander) unroll(capture piece) (alternatives []alternative) {
	e.narrowed = true
	segments := alternative{{piece: capture}}
	for range maxUnrolled {
		alternatives = slices.Insert(alternatives, 0, segments)
		segments = slices.Concat(segments, alternative{{piece: piece{text: "/"}}, {piece: capture}})
	}
	return alternatives
}

// maxTexts is the most texts that are written as a list.
const maxTexts = 100

// textsOf returns all that an expression matches, if that is a short list.
func textsOf(re *syntax.Regexp) (texts []string, finite bool) {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginText, syntax.OpEndText:
		return []string{""}, true
	case syntax.OpLiteral:
		return []string{literalOf(re)}, true
	case syntax.OpCapture:
		texts, finite = textsOf(re.Sub[0])
		return texts, finite && re.Name != lookaheadName
	case syntax.OpQuest:
		texts, finite = textsOf(re.Sub[0])
		return append(texts, ""), finite
	case syntax.OpCharClass:
		// The parser makes e[ns] of en|es. A wide range was written as one, and is better left so.
		const widest = 8
		for pair := range slices.Chunk(re.Rune, 2) {
			if pair[1]-pair[0] >= widest {
				return nil, false
			}
			for r := pair[0]; r <= pair[1]; r++ {
				texts = append(texts, string(r))
			}
		}
		return texts, len(texts) <= maxTexts
	case syntax.OpConcat:
		texts = []string{""}
	case syntax.OpAlternate:
	default:
		return nil, false
	}
	for _, sub := range re.Sub {
		more, finite := textsOf(sub)
		if re.Op == syntax.OpConcat {
			more, texts = joinEach(texts, more), nil
		}
		if texts = append(texts, more...); !finite || len(texts) > maxTexts {
			return nil, false
		}
	}
	return texts, true
}

func joinEach(firsts, seconds []string) (texts []string) {
	for _, first := range firsts {
		for _, second := range seconds {
			texts = append(texts, first+second)
		}
	}
	return texts
}
