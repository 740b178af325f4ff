package stats

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/turnout-edge/turnout/clicks/conversions"
)

// Outcome is what came of some clicks.
type Outcome struct {
	// Conversions counts the orders, and Converted the visitors who made them.
	Conversions int64 `json:"conversions"`
	Converted   int64 `json:"converted_visitors"`
	// ConvertedEstimated says that Converted is an estimate.
	ConvertedEstimated bool `json:"converted_estimated,omitempty"`
	// Rate is the share of visitors who converted. RateLow and RateHigh are its 95% interval.
	Rate     Percent `json:"rate"`
	RateLow  Percent `json:"rate_low"`
	RateHigh Percent `json:"rate_high"`
	// Worth is the sum of the file's values, if it has any.
	Worth *float64 `json:"conversion_value,omitempty"`

	sample conversions.Sample
}

func newOutcome(e *entry, visitors int64, hasValues bool) *Outcome {
	c := cmp.Or(e.converted, &converted{})
	sample := conversions.Sample{
		Visitors:      visitors,
		Converted:     min(c.visitors.count(c.clicks), visitors),
		CountError:    math.Hypot(e.visitors.standardError(), c.visitors.standardError()),
		LowestWeight:  e.weights.lowest,
		HighestWeight: e.weights.highest,
	}
	low, high := sample.Interval()
	o := &Outcome{
		Conversions:        int64(len(c.orders)),
		ConvertedEstimated: c.visitors.estimated != 0,
		Converted:          sample.Converted,
		Rate:               inPercent(sample.Rate()),
		RateLow:            inPercent(low),
		RateHigh:           inPercent(high),
		sample:             sample,
	}
	if hasValues {
		o.Worth = new(c.value.Float())
	}
	return o
}

// IDs counts the rows of the conversions file that are not counted in full, by the reason.
type IDs struct {
	// Unknown ids belong to no click.
	Unknown int `json:"unknown"`
	// Repeated rows have the order, the id and the value of an earlier one.
	Repeated int `json:"repeated"`
	// LeftOut ids belong to a bot's click, or to one outside the filters.
	LeftOut int `json:"left_out"`
	Empty   int `json:"empty"`
	// WithoutValue ids are counted, but add nothing to the sum of values.
	WithoutValue int `json:"without_value"`

	// UncountedValue is the value of the unknown, left out and empty ids. With it, the report adds up to the file.
	UncountedValue float64 `json:"uncounted_value,omitempty"`

	all                         int
	remark                      string
	firstUnknown, firstRepeated conversions.Conversion
}

func (t *tally) ids() *IDs {
	list := t.query.Conversions
	ids := &IDs{
		Repeated:     len(list.Repeated),
		Empty:        list.WithoutID,
		WithoutValue: list.WithoutValue,
		all:          len(list.ByID),
		remark:       list.Remark,
	}
	uncounted := list.Unclaimed
	if ids.Repeated > 0 {
		ids.firstRepeated = list.Repeated[0]
	}
	for id, conversion := range list.ByID {
		counted, found := t.found[id]
		if !counted {
			uncounted += conversion.Value
		}
		if !found {
			ids.Unknown++
			if ids.Unknown == 1 || conversion.Line < ids.firstUnknown.Line {
				ids.firstUnknown = conversion
			}
		} else if !counted {
			ids.LeftOut++
		}
	}
	ids.UncountedValue = uncounted.Float()
	return ids
}

// Warning is for the top of a report in which too few ids found their click to trust it. Otherwise it is "".
func (ids *IDs) Warning() string {
	switch {
	case ids == nil:
		return ""
	case ids.all == 0 && ids.Empty > 0:
		return "No row of the conversions file has a click id, so this report shows no conversions."
	case 5*ids.Unknown > ids.all:
		return fmt.Sprintf("Only %s of the %s in the conversions file matched a click, so conversions, rates and verdicts "+
			"may be far off. Check that the clicks cover the same period.",
			humanize.Comma(int64(ids.all-ids.Unknown)), count(int64(ids.all), "id"))
	}
	return ""
}

// roundedID is what a spreadsheet makes of an id that it takes for a number.
var roundedID = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+\d+$`)

// Remarks says which rows of the conversions file are not counted in full. It quotes the file only
// with examples, since a page may be published.
func (ids *IDs) Remarks(examples bool) []string {
	remark := func(n int, noun, reason string, first conversions.Conversion) string {
		if n == 0 {
			return ""
		}
		text := count(int64(n), noun) + " " + reason
		if examples && first.ID != "" {
			text += fmt.Sprintf(", first %s on line %d", printable(first.ID), first.Line)
		}
		if roundedID.MatchString(first.ID) {
			text += "; a spreadsheet took an id for a number, so import that column as text"
		}
		return text
	}
	uncounted := ""
	if ids.UncountedValue != 0 {
		uncounted = "the rows that are not counted are worth " + worthText(ids.UncountedValue)
	}
	column := ""
	if examples {
		column = escapeControls(ids.remark)
	}
	return slices.DeleteFunc([]string{
		remark(ids.Unknown, "unknown id", "matched no click", ids.firstUnknown),
		remark(
			ids.Repeated,
			"repeated row",
			"had the order, id and value of an earlier one, and counted only once",
			ids.firstRepeated,
		),
		remark(ids.LeftOut, "id", "belonged to bots or to clicks outside the filters", conversions.Conversion{}),
		remark(ids.Empty, "row", "had no click_id", conversions.Conversion{}),
		remark(ids.WithoutValue, "row", "had no value", conversions.Conversion{}),
		uncounted,
		column,
	}, func(text string) bool { return text == "" })
}
