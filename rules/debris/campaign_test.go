package debris

import "testing"

func TestCampaignOf(t *testing.T) {
	for query, want := range map[string]Campaign{
		"utm_source=m&utm_medium=a+b&utm_campaign=c&utm_source=later": {"m", "a b", "c"},
		"utm_source=m&amp;utm_campaign=c&amp;amp;utm_medium=e":        {"m", "e", "c"},
		"ct=1?utm_source=m?utm_medium=e":                              {"m", "e", ""},
		"next=/a?utm_source=inner&utm_source=outer":                   {"outer", "", ""},
		"utm_source=chat.&utm_medium=chat%E2%80%9D)&utm_campaign=a?b": {"chat", "chat", "a?b"},
		"utm_source=v1.2&utm_medium=50%25&utm_campaign=sale+(de)).":   {"v1.2", "50%", "sale (de)"},
		"xutm_source=m&utm_medium":                                    {},
	} {
		if got := CampaignOf(query); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}
