package locale_test

import (
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/rules/internal/locale"
)

func TestChoose(t *testing.T) {
	for _, c := range []struct{ offer, header, want string }{
		{"", "", ""},
		{"", "*", ""},
		{"", "es,en", "es"},
		{"", "en;q=0.7, ES-mx", "es-MX"},
		{"", "de;q=0,fr;q=0.1", "fr"},
		{"", "not a tag,;q=,it;q=0.2", "it"},
		{"", "pt_BR", "pt-BR"},
		{"", "nl," + strings.Repeat("x", 9000), "nl"},
		{"en es", "ca,es;q=0.9", "es"},
		{"en es", "sw", "sw"},
		{"en no", "nb-NO", "no"},
		{"pt-PT pt-BR", "pt-AO", "pt-PT"},
		{"pt-PT pt-BR", "pt", "pt-BR"},
		{"zh-CN zh-TW", "zh-HK", "zh-TW"},
		{"zh-TW zh-CN", "zh-Hans-SG", "zh-CN"},
	} {
		var offer *locale.Offer
		for written := range strings.FieldsSeq(c.offer) {
			if offer == nil {
				offer = &locale.Offer{}
			}
			if err := offer.Add(written); err != nil {
				t.Fatal(err)
			}
		}
		for range 3 { // worked out, and then remembered
			if got := offer.Choose(c.header).Locale; got != c.want {
				t.Errorf("%.40q with %q on offer: got %q, want %q", c.header, c.offer, got, c.want)
			}
		}
	}
}

func TestParseSuggestsTheCodeThatWasMeant(t *testing.T) {
	for text, want := range map[string]string{"JP": `did you mean "ja"`, "German": `did you mean "de"`, "und": "like pt", "p t": "like pt"} {
		if _, err := locale.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
