package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules/location"
)

// encodedSlash stands for %2F in a decoded path, where it does not end a
// segment. No literal text holds this byte, because it is never part of UTF-8.
const encodedSlash = 0xFF

// Path is a request's path, prepared for matching. It reuses its memory, and
// serves one goroutine at a time.
type Path struct {
	// sent is the path as the visitor encoded it, without its leading slash.
	sent string
	// Expressions see decoded, and literal text is compared with folded. The two
	// run in step, byte for byte.
	decoded, folded string
	// offsets maps each place in those two to its place in sent. It is empty if
	// the path has no % and so the places are the same.
	offsets []int

	// work is what matching has taken since ResetWork.
	work    int
	metered meteredText

	decodedBytes, foldedBytes []byte
	fits                      []bool
	captures                  [MaxCaptures]string
}

// Reset prepares a path, given as it was sent but without its leading slash.
func (p *Path) Reset(sent string) {
	p.sent = sent
	p.offsets = p.offsets[:0]
	p.decodedBytes = p.decodedBytes[:0]
	if strings.IndexByte(sent, '%') < 0 {
		p.decodedBytes = append(p.decodedBytes, sent...)
	} else {
		p.decode()
	}
	p.foldedBytes = appendFolded(p.foldedBytes[:0], p.decodedBytes)
	p.decoded = nocopy.String(p.decodedBytes)
	p.folded = nocopy.String(p.foldedBytes)
}

func (p *Path) decode() {
	for at := 0; at < len(p.sent); {
		c, width := location.DecodeByte(p.sent[at:])
		if c == '/' && width > 1 {
			c = encodedSlash
		}
		p.decodedBytes = append(p.decodedBytes, c)
		p.offsets = append(p.offsets, at)
		at += width
	}
	p.offsets = append(p.offsets, len(p.sent))
}

// capture records a range of the decoded path, in the visitor's own bytes.
func (p *Path) capture(index, from, to int) {
	if len(p.offsets) > 0 {
		from, to = p.offsets[from], p.offsets[to]
	}
	p.captures[index] = p.sent[from:to]
}

// Fold returns the letter case in which literal text is compared. A letter whose
// other case has another length in UTF-8 stays as it is.
func Fold(r rune) rune {
	folded := unicode.ToLower(unicode.ToUpper(r))
	if utf8.RuneLen(folded) != utf8.RuneLen(r) {
		return r
	}
	return folded
}

func appendFolded(b, text []byte) []byte {
	start := len(b)
	b = append(b, text...)
	for i := start; i < len(b); i++ {
		if c := b[i]; 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		} else if c >= utf8.RuneSelf {
			if r, width := utf8.DecodeRune(b[i:]); width > 1 {
				utf8.EncodeRune(b[i:], Fold(r))
				i += width - 1
			}
		}
	}
	return b
}
