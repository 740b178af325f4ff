package stats

import (
	"fmt"
	"net/http"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/clicklog"
)

// FromFiles answers a query, which must not be by quality, from click files.
func FromFiles(paths []string, q *Query) (*Report, error) {
	t, skipped := newTally(q), 0
	for _, path := range paths {
		read := 0
		unread, err := clicklog.Read([]string{path}, func(e *clicks.Event) {
			read++
			t.addClick(e)
		})
		if err != nil {
			return nil, err
		} else if read == 0 && unread > 0 {
			return nil, fmt.Errorf("%s has no clicks: expected one JSON object a line, as serve writes them", path)
		}
		skipped += unread
	}
	report := t.report()
	report.Skipped = skipped
	return report, nil
}

func (t *tally) addClick(e *clicks.Event) {
	switch {
	case !t.query.matches(e):
	case e.Bot && !t.query.IncludeBots:
		t.botsLeftOut++
	default:
		at := e.Time.Unix()
		t.addTotal(1, at, at, e.Status >= http.StatusBadRequest)
		for _, table := range t.tables {
			t.add(table, table.of(e), entry{1, at, e.Weight})
		}
	}
}
