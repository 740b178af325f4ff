package clicklog

import (
	"testing"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
)

// releasedEvent is a click as the first release's ingester decodes it. It never changes.
type releasedEvent struct {
	Time                                                 time.Time
	ID, POP, Domain, Slug, Rule, Variant, To             string
	Country, Device, OS, Browser, Language, Referrer, IP string
	Weight                                               float64
	Status                                               int
	Bot                                                  bool
	Source                                               string `json:"utm_source"`
	Medium                                               string `json:"utm_medium"`
	Campaign                                             string `json:"utm_campaign"`
	UAHash                                               string `json:"ua_hash"`
}

func TestTheFirstReleaseReadsTodaysClicks(t *testing.T) {
	e := fakeclicks.Event(3)
	e.Tags, e.InApp, e.Path = clicks.NewTags(fakeclicks.Hostile...), "instagram", "/blog/2027"
	e.Slug, e.Status = "/blog/{year}", 200
	var got releasedEvent
	rest, err := json.Parse(fakeclicks.Line(e), &got, json.ZeroCopy)
	if err != nil || len(rest) > 0 || got.ID != e.ID || got.Slug != e.Slug || got.Status != 200 ||
		got.UAHash != e.UAHash || !got.Time.Equal(e.Time) {
		t.Errorf("got %+v, error %v", got, err)
	}
}
