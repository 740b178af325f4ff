package audience

import (
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
)

// timeline is the instant of the request, in Unix microseconds. Each link's
// zone makes date, clock, hour and weekday from it.
type timeline struct{}

const (
	second = int64(time.Second / time.Microsecond)
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	year   = 366 * day
)

// calendar is where the results of some tests on time can change.
type calendar struct {
	// bounds are single instants, such as the start of a date.
	bounds []int64
	// marks are times of day, such as 09:00, which come round daily in each of the zones.
	marks []int64
	zones []*time.Location
	// period is how soon the results at the marks repeat: a day, or a week if a test reads weekday.
	period int64
}

// samples returns every bound, and one period of marks between each bound and the next. The future
// comes first, because it makes the more useful witness.
func (timeline) samples(s *Space, d *dimension) []sample {
	c := calendar{period: day}
	present := s.present.UnixMicro()
	for _, a := range d.atoms {
		c.add(a)
	}
	slices.Sort(c.marks)
	c.marks = slices.Compact(c.marks)
	// Round times make the plainest witnesses.
	instants := []int64{s.tomorrow().UnixMicro()}
	for _, bound := range c.bounds {
		if bound%second == 0 {
			instants = append(instants, bound, bound+minute, bound-minute)
		}
	}
	bounds := append(c.bounds, slices.Min(c.bounds)-year, slices.Max(c.bounds)+80*year)
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	for i := 1; i < len(bounds) && !s.GaveUp(); i++ {
		between := c.between(bounds[i-1], bounds[i])
		s.spend(len(between) * (nodeCost + 8*len(d.atoms)))
		instants = append(instants, between...)
	}
	var future, past []sample
	for _, t := range instants {
		if t >= present {
			future = append(future, sample{number: t})
		} else {
			past = append(past, sample{number: t})
		}
	}
	return append(future, past...)
}

// add notes the instants and times of day at which an atom's result can change.
func (c *calendar) add(a *atom) {
	name := a.Operand.Variable.Name
	if name != "now" && name != "date" {
		c.marks = append(c.marks, 0)
		if !slices.Contains(c.zones, a.zone) {
			c.zones = append(c.zones, a.zone)
		}
	}
	for _, value := range constants(a.Node) {
		switch name {
		case "now":
			c.bounds = append(c.bounds, value.Num)
			if a.Op != condition.Below {
				c.bounds = append(c.bounds, value.Num+1)
			}
		case "date":
			if date, err := time.Parse(time.DateOnly, value.Text); err == nil {
				c.addMidnight(date.UnixMicro(), a.zone)
				c.addMidnight(date.UnixMicro()+day, a.zone)
			}
		case "clock":
			if clock, err := time.Parse("15:04", value.Text); err == nil {
				mark := int64(clock.Hour())*hour + int64(clock.Minute())*minute
				c.marks = append(c.marks, mark, mark+minute)
			}
		case "hour":
			mark := min(max(value.Num, 0), 23) * hour
			c.marks = append(c.marks, mark, mark+hour)
		default: // weekday
			c.period = 7 * day
		}
	}
}

// addMidnight adds the start of a local day, where wall is that date's midnight in UTC. A change
// of the clocks can skip or repeat midnight, so near one it adds the change and midnight by both
// offsets.
func (c *calendar) addMidnight(wall int64, zone *time.Location) {
	before, change := offsetAt(wall-day, zone)
	c.bounds = append(c.bounds, wall-before)
	if change <= wall+day {
		after, _ := offsetAt(change, zone)
		c.bounds = append(c.bounds, change, wall-after)
	}
}

// offsetAt returns a zone's offset, and a later instant up to which it holds.
func offsetAt(t int64, zone *time.Location) (offset, until int64) {
	local := time.UnixMicro(t).In(zone)
	_, seconds := local.Zone()
	_, end := local.ZoneBounds()
	until = end.UnixMicro()
	switch {
	case end.IsZero():
		until = t + 10_000*year
	case until <= t: // past its tables, Go ends a leap year a day early
		until = t + hour
	}
	return int64(seconds) * second, until
}

// between samples an interval that has no bound inside. It takes the interval in stretches during
// which no zone changes its offset. One period of such a stretch shows all that can happen with
// those offsets.
func (c *calendar) between(from, to int64) []int64 {
	var instants []int64
	var exhausted [][]int64 // the offsets for which a whole period has been sampled
	for from < to {
		end := to
		offsets := make([]int64, len(c.zones))
		for i, zone := range c.zones {
			offset, until := offsetAt(from, zone)
			offsets[i] = offset
			end = min(end, until)
		}
		if !slices.ContainsFunc(exhausted, func(seen []int64) bool { return slices.Equal(seen, offsets) }) {
			instants = c.appendMarks(instants, offsets, from, min(end, from+c.period))
			instants = append(instants, from)
			if end-from >= c.period && len(c.zones) < 2 {
				break // with one zone, another offset shows the same local times
			} else if end-from >= c.period {
				exhausted = append(exhausted, offsets)
			}
		}
		from = end
	}
	return instants
}

// appendMarks appends each instant in [from, to) at which a clock with one of the offsets shows a mark.
func (c *calendar) appendMarks(instants, offsets []int64, from, to int64) []int64 {
	for _, offset := range offsets {
		for midnight := (from+offset)/day*day - offset - day; midnight < to; midnight += day {
			for _, mark := range c.marks {
				if t := midnight + mark; from <= t && t < to {
					instants = append(instants, t)
				}
			}
		}
	}
	return instants
}

func (timeline) read(x sample, a *atom) condition.Value {
	return timeValue(a.Operand.Variable.Name, time.UnixMicro(x.number).In(a.zone))
}

func timeValue(name string, local time.Time) condition.Value {
	switch name {
	case "date":
		return condition.Value{Text: local.Format(time.DateOnly)}
	case "clock":
		return condition.Value{Text: local.Format("15:04")}
	case "hour":
		return condition.Value{Num: int64(local.Hour())}
	case "weekday":
		return condition.Value{Text: strings.ToLower(local.Format("Mon"))}
	}
	return condition.Value{Num: local.UnixMicro()}
}

func (timeline) write(x sample, d *dimension, v *Visitor) {
	zone := time.UTC
	if i := slices.IndexFunc(d.atoms, func(a *atom) bool { return a.zone != time.UTC }); i >= 0 {
		zone = d.atoms[i].zone
	}
	v.give("now", time.UnixMicro(x.number).In(zone).Format(time.RFC3339Nano))
}
