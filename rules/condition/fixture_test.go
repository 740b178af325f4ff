package condition_test

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
)

// variables has at least one variable of each kind.
var variables = []*condition.Variable{
	{Slot: 0, Name: "os", Values: []string{"ios", "android"}, Spell: spellOS},
	{Slot: 1, Name: "referrer"},
	{Slot: 2, Name: "ip"},
	{Slot: 3, Name: "bot", Kind: condition.Bool},
	{Slot: 4, Name: "hour", Kind: condition.Number, Max: 23},
	{Slot: 5, Name: "now", Kind: condition.Instant},
}

func spellOS(text string) (string, error) {
	lower := strings.ToLower(text)
	if lower != "ios" && lower != "android" {
		return "", fmt.Errorf("%q is not an operating system", text)
	}
	return lower, nil
}

// lists has short lists, which are scanned, and long ones, which are indexed.
var lists = map[string][]string{
	"phones":     {"iOS", "Android"},
	"news-sites": {"a.example", "b.example"},
	"letters":    strings.Fields("a b c d e f g h i j"),
	"offices": strings.Fields(`10.1.0.0/16 10.2.0.0/16 10.3.0.0/16 10.4.0.0/16 10.5.0.0/16 10.6.0.0/16 10.7.0.0/24
		192.0.2.7 2001:db8::/48`),
}

var twoHoursEast = time.FixedZone("east", 2*60*60)

func newScope(lists map[string][]string, zone *time.Location) condition.Scope {
	return condition.Scope{
		Zone:      zone,
		ListNames: func() []string { return slices.Sorted(maps.Keys(lists)) },
		List: func(name string) *condition.List {
			if lists[name] == nil {
				return nil
			}
			return condition.NewList(lists[name])
		},
	}
}

func compile(t *testing.T, source string) *condition.Condition {
	t.Helper()
	cond, _, faults := condition.NewCompiler(variables).Compile(source, newScope(lists, twoHoursEast))
	if faults != nil {
		t.Fatalf("%s does not compile: %v", source, faults)
	}
	return cond
}

// visit is a request that remembers which variables were asked for.
type visit struct {
	env      condition.Env
	given    map[string]string
	resolved []string
}

// newVisit reads words such as "os=ios query.id=7". Whatever they leave out is empty or zero.
func newVisit(words string) *visit {
	v := &visit{given: map[string]string{}}
	v.env.Visit = v
	for word := range strings.FieldsSeq(words) {
		name, value, _ := strings.Cut(word, "=")
		v.given[name] = value
	}
	return v
}

func (v *visit) Resolve(slot int) {
	variable := variables[slot]
	v.resolved = append(v.resolved, variable.Name)
	var value condition.Value
	var err error
	switch text := v.given[variable.Name]; {
	case text == "":
	case variable.Kind == condition.Instant:
		var at time.Time
		at, err = time.Parse(time.RFC3339, text)
		value.Num = at.UnixMicro()
	default:
		value, err = variable.Parse(text)
	}
	if err != nil {
		v.env.Fail(err)
		return
	}
	v.env.Set(slot, value)
}

func (v *visit) Lookup(part condition.Part, key string) (string, bool) {
	if part == condition.HasQuery {
		part = condition.Query
	}
	if part == condition.Header {
		key = strings.ToLower(key)
	}
	value, found := v.given[string(part)+"."+key]
	return value, found
}

func (v *visit) Addr() netip.Addr {
	addr, _ := netip.ParseAddr(v.given["ip"])
	return addr
}

func (v *visit) Zone() *time.Location { return twoHoursEast }
