package qr

import (
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// Address returns a URL in ASCII, because scanners guess at any other encoding.
// What is ASCII already stays as written, but for spaces.
func Address(written string) (string, error) {
	parsed, err := url.Parse(written)
	if err != nil || parsed.Scheme == "" || parsed.Hostname() == "" {
		return "", fmt.Errorf("%q is not a whole URL, such as https://go.example.com/app", written)
	}
	if host := parsed.Hostname(); utf8.RuneCountInString(host) != len(host) {
		ascii, err := idna.Lookup.ToASCII(host)
		if err != nil {
			return "", fmt.Errorf("%q is not a host name", host)
		}
		written = strings.Replace(written, host, ascii, 1)
	}
	var address strings.Builder
	for _, b := range []byte(written) {
		if b <= ' ' || b >= utf8.RuneSelf {
			fmt.Fprintf(&address, "%%%02X", b)
		} else {
			address.WriteByte(b)
		}
	}
	return address.String(), nil
}
