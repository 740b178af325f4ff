package qr

import "testing"

func TestAddress(t *testing.T) {
	for written, want := range map[string]string{
		"https://Go.example.com/a%2fb?x=1&y={z}#top": "https://Go.example.com/a%2fb?x=1&y={z}#top",
		"https://bücher.example:8443/größe?q=a b":    "https://xn--bcher-kva.example:8443/gr%C3%B6%C3%9Fe?q=a%20b",
		"http://[::1]:8080/app":                      "http://[::1]:8080/app",

		"": "", "/app": "", "go.example.com/app": "", "localhost:8080/app": "", "https:///app": "", "https://example.com/\n": "",
	} {
		if got, err := Address(written); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q (%v), want %q", written, got, err, want)
		}
	}
}
