package location

import (
	"encoding/hex"
	"net/url"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
)

// ByteSet holds the bytes that go into a Location as they are.
type ByteSet [256]bool

// What is kept of an author's text, of a visitor's query or path, and of an inserted value.
var (
	Authored       = visibleBut("")
	ForwardedQuery = visibleBut("#")
	ForwardedPath  = visibleBut(`#?\`)
	// OpaquePath is for a visitor's path in a URL such as sms:, where these separate values.
	OpaquePath = visibleBut(`#?\&=;,`)
	Unreserved = visibleBut("!\"#$%&'()*+,/:;<=>?@[\\]^`{|}")
)

// visibleBut returns the printable ASCII characters, without space and those listed.
func visibleBut(excluded string) *ByteSet {
	var set ByteSet
	for c := byte('!'); c <= '~'; c++ {
		set[c] = strings.IndexByte(excluded, c) < 0
	}
	return &set
}

// AppendEscaped percent-encodes every byte that is not in keep. net/url cannot
// do this job: it re-encodes, and rejects, what destinations must keep.
func AppendEscaped(b []byte, text string, keep *ByteSet) []byte {
	start := 0
	for i := range len(text) {
		if c := text[i]; !keep[c] {
			b = appendByte(append(b, text[start:i]...), c, keep)
			start = i + 1
		}
	}
	return append(b, text[start:]...)
}

func appendByte(b []byte, c byte, keep *ByteSet) []byte {
	const digits = "0123456789ABCDEF"
	if keep[c] {
		return append(b, c)
	}
	return append(b, '%', digits[c>>4], digits[c&15])
}

// AppendAsValue appends a part of a visitor's path, encoded as a parameter's value.
func AppendAsValue(b []byte, path string) []byte {
	for path != "" {
		c, width := DecodeByte(path)
		b = appendByte(b, c, Unreserved)
		path = path[width:]
	}
	return b
}

// DecodeByte returns the first byte of percent-encoded text, and how many bytes
// it was written with. A % that starts no valid escape stands for itself.
func DecodeByte(text string) (c byte, width int) {
	var decoded [1]byte
	if len(text) >= 3 && text[0] == '%' {
		if _, err := hex.Decode(decoded[:], []byte(text[1:3])); err == nil {
			return decoded[0], 3
		}
	}
	return text[0], 1
}

// Climbs reports whether a path has a ".." segment, by which a visitor could
// leave the destination's path. Browsers never send one.
func Climbs(path string) bool {
	length, dots := 0, 0 // of the segment so far
	for path != "" {
		c, width := DecodeByte(path)
		path = path[width:]
		switch {
		case c == '.':
			length++
			dots++
		case c != '/' && c != '\\':
			length++
		case length == 2 && dots == 2:
			return true
		default:
			length, dots = 0, 0
		}
	}
	return length == 2 && dots == 2
}

// UnescapePath decodes a path. Text that is not validly encoded stays as it was sent.
func UnescapePath(path string) string {
	var buffer []byte
	return UnescapePathInto(&buffer, path)
}

// UnescapePathInto is UnescapePath, with a result that is valid until the buffer is reused.
func UnescapePathInto(buffer *[]byte, path string) string {
	if strings.IndexByte(path, '%') < 0 {
		return path
	}
	*buffer = (*buffer)[:0]
	for rest := path; rest != ""; {
		c, width := DecodeByte(rest)
		if c == '%' && width == 1 {
			return path
		}
		*buffer = append(*buffer, c)
		rest = rest[width:]
	}
	return nocopy.String(*buffer)
}

// UnescapeQuery is UnescapePath for a parameter's name or value.
func UnescapeQuery(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		return decoded
	}
	return text
}
