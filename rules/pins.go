package rules

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/locale"
)

// pins are the variables that a test fixes.
type pins struct {
	values map[int]condition.Value
	// now is resolved late: without an offset it is in the zone of the link.
	now *timetext.Written
	// language stands in for Accept-Language, so that each link chooses among its own languages.
	language  *string
	bucket    float64
	hasBucket bool
}

func (p *pins) slots() (slots uint64) {
	if p != nil {
		for slot := range p.values {
			slots |= 1 << slot
		}
	}
	return slots
}

// pin fixes one variable, or one part of the request, as a test's "given" asks.
func (c *Compiler) pin(r *Request, name, text string) (err error) {
	p := r.pins
	if part, key, keyed := cutPart(name); keyed {
		r.setPart(part, key, text)
		return nil
	}
	switch name {
	case bucketName:
		p.bucket, err = strconv.ParseFloat(text, 64)
		p.hasBucket = err == nil && p.bucket >= 0 && p.bucket < 100
		if !p.hasBucket {
			return errors.New("bucket is a number from 0 up to, but not including, 100")
		}
	case "now":
		written, err := timetext.Parse(text)
		p.now = &written
		return err
	case "ip":
		value, err := c.variables[slotIP].Parse(text)
		r.IP, _ = netip.ParseAddr(value.Text)
		return err
	case "language":
		if tag, err := locale.Parse(text); err == nil && tag.Locale != tag.Language {
			return c.pin(r, "locale", text)
		}
		fallthrough
	default:
		v := c.byName[name]
		value, err := v.Parse(text)
		if err != nil {
			return err
		}
		p.values[v.Slot] = value
	}
	return err
}

// derive pins what follows from the pinned variables.
func (p *pins) derive(r *Request) {
	p.deriveLanguage()
	if host := p.values[slotReferrer].Text; host != "" && r.Header("Referer") == "" {
		p.follow(slotReferrerURL, condition.Value{Text: "https://" + host + "/"})
	}
	if date, err := time.Parse(time.DateOnly, p.values[slotDate].Text); err == nil {
		p.follow(slotWeekday, condition.Value{Text: weekdayText(date)})
	}
	if hour, pinned := p.values[slotHour]; pinned && p.now == nil {
		p.follow(slotClock, condition.Value{Text: fmt.Sprintf("%02d:00", hour.Num)})
	}
	if clock, err := time.Parse("15:04", p.values[slotClock].Text); err == nil {
		p.follow(slotHour, condition.Value{Num: int64(clock.Hour())})
	}
}

func (p *pins) follow(slot int, value condition.Value) {
	if _, pinned := p.values[slot]; !pinned {
		p.values[slot] = value
	}
}

// deriveLanguage turns a pinned locale or language into what the visitor asks for.
// Two that contradict each other stay as they are.
func (p *pins) deriveLanguage() {
	language, hasLanguage := p.values[slotLanguage]
	tag, hasLocale := p.values[slotLocale]
	base, _, _ := strings.Cut(tag.Text, "-")
	if !hasLanguage && !hasLocale || hasLanguage && hasLocale && base != language.Text {
		return
	}
	asked := cmp.Or(tag.Text, language.Text)
	p.language = &asked
	delete(p.values, slotLanguage)
	delete(p.values, slotLocale)
}

// moment returns the time of a request, moved to agree with the pins. It is zero if present is,
// and no day is pinned.
func (p *pins) moment(present time.Time, zone *time.Location) time.Time {
	date := p.values[slotDate].Text
	clock := p.values[slotClock].Text
	weekday := p.values[slotWeekday].Text
	switch {
	case p.now != nil:
		present = p.now.Start(zone)
	case date != "":
		clock = cmp.Or(clock, "12:00")
	case present.IsZero():
		return present
	}
	local := present.In(zone)
	if hour, pinned := p.values[slotHour]; pinned {
		clock = cmp.Or(clock, fmt.Sprintf("%02d:%02d", hour.Num, local.Minute()))
	}
	if date == "" {
		day := time.Date(local.Year(), local.Month(), local.Day(), 0, 0, 0, 0, time.UTC)
		for weekday != "" && weekdayText(day) != weekday {
			day = day.AddDate(0, 0, 1)
		}
		date = day.Format(time.DateOnly)
	}
	wanted := date + " " + cmp.Or(clock, local.Format("15:04"))
	if wanted == local.Format("2006-01-02 15:04") {
		return present // with its seconds, and on its side of a change of the clocks
	}
	written, err := timetext.Parse(wanted)
	if err != nil {
		return present // a request's own time may be before 1970
	}
	return written.Start(zone)
}
