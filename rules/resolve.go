package rules

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// ErrNoTime is why a request fails when its link needs the time, and its Now is
// zero and no time is pinned.
var ErrNoTime = errors.New("the time is not pinned")

// visit is the Evaluator as conditions see it.
type visit Evaluator

func (v *visit) Lookup(part condition.Part, key string) (string, bool) {
	return v.request.lookup(part, key)
}

func (v *visit) Addr() netip.Addr     { return v.request.IP.Unmap().WithZone("") }
func (v *visit) Zone() *time.Location { return v.link.plan.Zone }

func (v *visit) Resolve(slot int) {
	r := v.request
	switch slot {
	case slotLanguage, slotLocale:
		tag := v.link.plan.Languages.Choose(r.acceptedLanguages())
		v.setText(slotLanguage, tag.Language)
		v.setText(slotLocale, tag.Locale)
	case slotReferrer:
		v.env.Set(slot, referrerValue(v.env.Get(slotReferrerURL).Text))
	case slotReferrerURL:
		v.setText(slot, r.Header("Referer"))
	case slotIP:
		if r.IP.IsValid() {
			v.setText(slot, v.Addr().String())
		} else {
			v.setText(slot, "")
		}
	case slotPOP:
		v.setText(slot, r.POP)
	case slotNow, slotDate, slotClock, slotHour, slotWeekday:
		v.resolveTime(slot)
	default:
		v.provide(slot)
	}
}

func (v *visit) setText(slot int, text string) { v.env.Set(slot, condition.Value{Text: text}) }

// acceptedLanguages returns Accept-Language, or the language that a test pins in its place.
func (r *Request) acceptedLanguages() string {
	if r.pins != nil && r.pins.language != nil {
		return *r.pins.language
	}
	return r.Header("Accept-Language")
}

// referrerValue returns the host of a Referer header, marked if it is the name of an app.
func referrerValue(header string) condition.Value {
	host := referrerHost(header)
	if strings.HasPrefix(header, visitor.AppScheme) && visitor.IsAppPackage(host) {
		return condition.App(host)
	}
	return condition.Value{Text: host}
}

func (v *visit) resolveTime(slot int) {
	now := v.request.Now
	if pins := v.request.pins; pins != nil {
		now = pins.moment(now, v.Zone())
	}
	if now.IsZero() {
		v.env.Fail(fmt.Errorf("the link reads %s, but %w", v.compiler.variables[slot].Name, ErrNoTime))
		return
	}
	now = now.In(v.Zone())
	switch slot {
	case slotNow:
		v.env.Set(slot, condition.Value{Num: now.UnixMicro()})
	case slotDate:
		v.setText(slot, dateText(now))
	case slotClock:
		hour, minute, _ := now.Clock()
		v.setText(slot, clockTexts[(hour*60+minute)*len("00:00"):][:len("00:00")])
	case slotHour:
		v.env.Set(slot, condition.Value{Num: int64(now.Hour())})
	case slotWeekday:
		v.setText(slot, weekdayText(now))
	}
}

func weekdayText(t time.Time) string { return weekdays[(t.Weekday()+6)%7] }

// clockTexts and recentDates spare each request the formatting of its time.
var (
	clockTexts = func() string {
		var all []byte
		for minute := range 24 * 60 {
			all = fmt.Appendf(all, "%02d:%02d", minute/60, minute%60)
		}
		return string(all)
	}()
	recentDates [32]atomic.Pointer[string]
)

func dateText(t time.Time) string {
	var buffer [16]byte
	text := t.AppendFormat(buffer[:0], time.DateOnly)
	recent := &recentDates[t.Day()]
	if known := recent.Load(); known != nil && *known == string(text) {
		return *known
	}
	fresh := string(text)
	recent.Store(&fresh)
	return fresh
}

func (v *visit) provide(slot int) {
	g, name := v.compiler.groups[slot], v.compiler.variables[slot].Name
	if v.provided&g.slots == 0 {
		v.provided |= g.slots
		v.values.variables = g.variables
		if err := g.provider.Provide(v.request, &v.values); err != nil {
			v.env.Fail(fmt.Errorf("%s: %w", name, err))
		}
	}
	if v.env.Known&(1<<slot) != 0 {
		return
	}
	if g.partial != nil {
		if err := g.partial.Lacks(name); err != nil {
			v.env.Fail(err)
			return
		}
	}
	v.env.Set(slot, condition.Value{})
}
