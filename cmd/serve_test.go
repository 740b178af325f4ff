package cmd

import (
	"slices"
	"testing"
)

func TestOriginsAreSpelledAsBrowsersSendThem(t *testing.T) {
	got, err := parseOrigins([]string{"HTTPS://Example.com:443/", "https://bücher.example", "http://localhost:3000", "*"})
	want := []string{"https://example.com", "https://xn--bcher-kva.example", "http://localhost:3000", "*"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
