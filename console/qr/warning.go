package qr

import (
	"fmt"
	"time"

	"github.com/turnout-edge/turnout/rules"
)

// Warning says why a scan of the link's code would not reach its destination now, or returns "".
func Warning(link *rules.Link, now time.Time) string {
	p := link.Plan()
	switch {
	case p.Disabled:
		return fmt.Sprintf("%s is disabled, so a scan will not reach its destination", link)
	case !p.Expires.IsZero() && !now.Before(p.Expires):
		return fmt.Sprintf("%s expired at %s, so a scan gets only its expired answer",
			link, p.Expires.In(p.Zone).Format(time.RFC3339))
	case now.Before(p.Starts):
		return fmt.Sprintf("%s starts at %s, and until then a scan will not reach its destination",
			link, p.Starts.In(p.Zone).Format(time.RFC3339))
	}
	return ""
}
