package stats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/clicks/conversions"
)

// entryBytes is about what an entry costs beside its value and its visitors.
const entryBytes = 162

// table counts the values of one dimension.
type table struct {
	name string
	dimension
	// interval is set for the tables of the chart over time, which forget nothing.
	interval string
	entries  map[string]*entry
	// spellings has how a key is shown, if it has only been seen with capitals.
	spellings map[string]string
	// precision is that of the sketches that it makes from now on.
	precision           precision
	bytes, visitorBytes int
	// undercount is the most that any count lacks, after values were forgotten.
	undercount int64
}

// entry counts the clicks with one value.
type entry struct {
	clicks, refused int64
	first, last     int64
	weights         weights
	visitors        visitors
	converted       *converted // nil if none did
}

// weights are those that a variant had over some clicks.
type weights struct{ last, lowest, highest float64 }

// converted is the part of an entry's clicks that a conversions file names.
type converted struct {
	clicks   int64
	orders   map[int]struct{}
	value    conversions.Amount
	visitors visitors
}

func newTable(name string, d dimension) *table {
	return &table{
		name:      name,
		dimension: d,
		entries:   map[string]*entry{},
		spellings: map[string]string{},
		precision: finest,
	}
}

// eachValue visits the values that a click counts under.
func (t *table) eachValue(c *click, visit func(string)) {
	if t.name != byTag {
		visit(t.of(c))
		return
	}
	for _, tag := range tagsOf(c) {
		visit(tag)
	}
}

func (t *table) keyOf(value string) string {
	if t.ignoresCase {
		return strings.ToLower(value)
	}
	return value
}

// entry shows the last of a value's spellings in the order of their bytes, which does not depend on that of the clicks.
func (t *table) entry(value string) *entry {
	key := t.keyOf(value)
	e := t.entries[key]
	isNew := e == nil
	if isNew {
		e = &entry{}
		t.entries[strings.Clone(key)] = e
		if t.interval == "" {
			t.bytes += entryBytes + len(key)
		}
	}
	if t.ignoresCase && (isNew && value != key || !isNew && value > cmp.Or(t.spellings[key], key)) {
		t.spellings[strings.Clone(key)] = strings.Clone(value)
	}
	return e
}

// addClicks takes them in any order. Of the weights in the last second, the highest counts as the last.
func (e *entry) addClicks(clicks, first, last int64, w weights) {
	if e.clicks == 0 {
		e.weights = w
		e.first = first
	}
	e.first = min(e.first, first)
	e.clicks += clicks
	e.weights.lowest = min(e.weights.lowest, w.lowest)
	e.weights.highest = max(e.weights.highest, w.highest)
	if cmp.Or(cmp.Compare(last, e.last), cmp.Compare(w.last, e.weights.last)) > 0 {
		e.last = last
		e.weights.last = w.last
	}
}

func (e *entry) addConversion(visitor uint64, conversion conversions.Conversion) {
	if e.converted == nil {
		e.converted = &converted{orders: map[int]struct{}{}}
	}
	e.converted.value += conversion.Value
	for _, order := range conversion.Orders {
		e.converted.orders[order] = struct{}{}
	}
	if len(conversion.Orders) > 0 {
		e.converted.clicks++
		e.converted.visitors.add(visitor, finest)
	}
}

// forget drops the rarer half of the values, or more.
func (t *table) forget() {
	counts := make([]int64, 0, len(t.entries))
	for _, e := range t.entries {
		counts = append(counts, e.clicks)
	}
	slices.Sort(counts)
	median := counts[len(counts)/2]
	kept := map[string]*entry{} // a new map, because deleting from the old one frees nothing
	for value, e := range t.entries {
		if e.clicks > median {
			kept[value] = e
		} else {
			t.bytes -= entryBytes + len(value)
			t.visitorBytes -= e.visitors.bytes()
			delete(t.spellings, value)
		}
	}
	t.entries = kept
	t.undercount += median
}

// coarsen turns long lists of visitors into smaller sketches. The sketches that the busiest values
// already have stay as precise as they are.
func (t *table) coarsen() {
	t.precision -= 2
	t.visitorBytes = 0
	for _, e := range t.entries {
		e.visitors.fit(t.precision)
		t.visitorBytes += e.visitors.bytes()
	}
}
