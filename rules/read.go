package rules

import (
	"strconv"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/plan"
)

// Ref is a variable that was looked up once, to be read many times.
type Ref struct{ variable *condition.Variable }

// Ref returns the variable of that name. If there is none, it always reads "".
func (c *Compiler) Ref(name string) Ref { return Ref{c.byName[name]} }

var noLink = &Link{plan: &plan.Plan{Zone: time.UTC}}

// Read returns a variable of the request that was last decided, as text.
// It is "" if it cannot be worked out.
func (e *Evaluator) Read(ref Ref) string {
	if ref.variable == nil {
		return ""
	}
	e.env.Err = nil
	if e.link == nil {
		e.link = noLink
	}
	text := e.text(ref.variable)
	if e.env.Err != nil {
		return ""
	}
	return text
}

// text returns a variable as a destination inserts it.
func (e *Evaluator) text(v *condition.Variable) string {
	switch value := e.env.Get(v.Slot); {
	case v.Kind == condition.Bool:
		return strconv.FormatBool(value.Num != 0)
	case v.Kind == condition.Number:
		return strconv.FormatInt(value.Num, 10)
	case v.Kind == condition.Instant:
		return time.UnixMicro(value.Num).In(e.link.plan.Zone).Format(time.RFC3339)
	case v.Slot == slotLocale:
		return e.link.plan.Languages.Spell(value.Text)
	default:
		return value.Text
	}
}
