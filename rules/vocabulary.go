package rules

import (
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/rules/internal/locale"
)

// The slots of the variables that need no Provider. Providers' follow them.
const (
	slotLanguage = iota
	slotLocale
	slotReferrer
	slotReferrerURL
	slotIP
	slotPOP
	slotNow
	slotDate
	slotClock
	slotHour
	slotWeekday
	coreSlots
)

var weekdays = []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}

func coreVariables() []Variable {
	return []Variable{
		slotLanguage: {Name: "language", Type: Text, Spell: spellLanguage,
			Doc: "the visitor's language, such as pt: their first choice, or their best match among the link's languages"},
		slotLocale: {
			Name:  "locale",
			Type:  Text,
			Spell: spellLocale,
			Doc:   "the same with its region or script, such as pt-BR",
		},
		slotReferrer: {
			Name:  "referrer",
			Type:  Text,
			Spell: spellReferrer,
			Doc:   "the referring host, in lower case and without www.",
		},
		slotReferrerURL: {Name: "referrer_url", Type: Text, Doc: "the whole Referer header"},
		slotIP:          {Name: "ip", Type: Text, Spell: spellIP, Doc: "the visitor's address"},
		slotPOP:         {Name: "pop", Type: Text, Doc: "the name of the point of presence that answers"},
		slotNow:         {Name: "now", Type: Instant, Doc: "the time of the request"},
		slotDate: {
			Name:  "date",
			Type:  Text,
			Spell: spellDate,
			Doc:   "the date in the link's time zone, such as 2027-03-01",
		},
		slotClock: {
			Name:  "clock",
			Type:  Text,
			Spell: spellClock,
			Doc:   "the time of day in the link's time zone, such as 09:30",
		},
		slotHour: {Name: "hour", Type: Number, Max: 23, Doc: "the hour in the link's time zone"},
		slotWeekday: {
			Name:    "weekday",
			Type:    Text,
			Values:  weekdays,
			Noun:    "a weekday",
			Doc:     "the day in the link's time zone",
			Suggest: func(wrong string) string { return strings.ToLower(wrong[:min(3, len(wrong))]) },
		},
	}
}

func spellLanguage(text string) (string, error) {
	tag, err := locale.Parse(text)
	if err == nil && tag.Locale != tag.Language {
		err = fmt.Errorf("language is never %q; compare it with %q, or use locale", text, tag.Language)
	}
	return tag.Language, err
}

func spellLocale(text string) (string, error) {
	tag, err := locale.Parse(text)
	return tag.Locale, err
}

func spellReferrer(text string) (string, error) {
	if strings.ContainsAny(text, "/*: ") || strings.HasPrefix(text, ".") {
		meant := referrerHost(text)
		if meant == "" {
			meant = referrerHost("https://" + strings.TrimLeft(text, "*."))
		}
		return "", fmt.Errorf("referrer is a host name, never %q%s", text, suggest.Mean(meant))
	}
	return strings.TrimPrefix(CanonicalHost(text), "www."), nil
}

func spellIP(text string) (string, error) {
	addr, err := netip.ParseAddr(text)
	if err != nil {
		return "", fmt.Errorf("%q is not an IP address", text)
	}
	return addr.Unmap().WithZone("").String(), nil
}

func spellDate(text string) (string, error) {
	written, err := timetext.Parse(text)
	if err == nil && strings.Contains(text, ":") {
		err = fmt.Errorf("date has no time of day, so it is never %q; use now", text)
	}
	return written.Start(time.UTC).Format(time.DateOnly), err
}

func spellClock(text string) (string, error) {
	t, err := time.Parse("15:04", strings.TrimSpace(text))
	if err != nil {
		return "", fmt.Errorf("%q is not a time of day; use the 24-hour clock, as in 09:30", text)
	}
	return t.Format("15:04"), nil
}
