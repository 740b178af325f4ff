package clicklog

import (
	"bytes"
	"errors"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/turnout-edge/turnout/clicks"
)

// maxLine is well past the longest click, whose destination may be 8 KiB.
const maxLine = 256 << 10

var errTooLong = errors.New("too long for a click")

// ClickHouse's dates end early in the next century.
var earliest, latest = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)

// Plausible reports whether a click can have happened at t.
func Plausible(t time.Time) bool { return !t.Before(earliest) && t.Before(latest) }

// Parse reads one click into event. Fields that it does not know are ignored, so
// that newer servers can add some.
func Parse(line []byte, event *clicks.Event) error {
	*event = (clicks.Event{})
	if len(line) > maxLine {
		return errTooLong
	}
	// The strings share one copy of the line, in place of an allocation each.
	switch rest, err := json.Parse(bytes.Clone(line), event, json.ZeroCopy); {
	case err != nil:
		return err
	case len(rest) > 0:
		return errors.New("more than one JSON value")
	case !Plausible(event.Time):
		return errors.New("no time between the years 2000 and 2099")
	case event.ID == "" && event.Slug == "":
		return errors.New("neither an id nor a slug")
	}
	return nil
}
