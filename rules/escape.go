package rules

import "strings"

// byteSet holds the bytes that go into a Location as they are.
type byteSet [256]bool

var (
	authored       = visibleBut("")
	forwardedQuery = visibleBut("#")
	forwardedPath  = visibleBut(`#?\`)
	unreserved     = visibleBut("!\"#$%&'()*+,/:;<=>?@[\\]^`{|}")
)

// visibleBut returns the printable ASCII characters, without space and those listed.
func visibleBut(excluded string) (set byteSet) {
	for c := byte('!'); c <= '~'; c++ {
		set[c] = strings.IndexByte(excluded, c) < 0
	}
	return set
}

// appendEscaped percent-encodes every byte that is not in keep. net/url cannot
// do this job: it re-encodes, and rejects, what destinations must keep.
func appendEscaped(b []byte, text string, keep *byteSet) []byte {
	const hex = "0123456789ABCDEF"
	start := 0
	for i := range len(text) {
		if c := text[i]; !keep[c] {
			b = append(append(b, text[start:i]...), '%', hex[c>>4], hex[c&15])
			start = i + 1
		}
	}
	return append(b, text[start:]...)
}
