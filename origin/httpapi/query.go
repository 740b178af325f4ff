package service

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/origin/store"
)

// parameters has every query parameter of the API, with the check of its value.
var parameters = map[string]func(value string) error{
	"adopt": isSwitch, "dry_run": isSwitch, "force": isSwitch, "overwrite": isSwitch, "pattern": isSwitch,
	"specs": isSwitch, "verbatim": isSwitch,
	"base": isNumber, "limit": isNumber, "max_deletes": isNumber, "revision": isNumber,
	"cursor": isText, "domain": isText, "message": isText, "owner": isText, "slug": isText,
	"live_at": isTime,
}

func isSwitch(value string) error {
	if value != "true" && value != "false" {
		return errors.New("true or false")
	}
	return nil
}

func isNumber(value string) error {
	if _, err := strconv.ParseUint(value, 10, 62); err != nil {
		return errors.New("a whole number, 0 or more")
	}
	return nil
}

func isText(value string) error {
	if !store.ValidText(value) {
		return errors.New("UTF-8 text")
	}
	return nil
}

func isTime(value string) error {
	if _, err := time.Parse(time.RFC3339Nano, value); err != nil {
		return errors.New("a time such as 2027-03-01T12:00:00Z")
	}
	return nil
}

// checkQuery is strict, because a request that lost its ?domain= or its filter would be about other links.
func checkQuery(raw string, known []string) error {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return refusal(http.StatusBadRequest, "the query cannot be read: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return refusal(http.StatusBadRequest, "unknown parameter %q%s", name, suggest.Hint(name, known))
		}
		if len(values[name]) > 1 {
			return refusal(http.StatusBadRequest, "the parameter %q is given twice", name)
		}
		if expected := parameters[name](values.Get(name)); expected != nil {
			return refusal(http.StatusBadRequest, "%s is %v", name, expected)
		}
	}
	return nil
}

// query is the parameters of a request that has passed checkQuery.
type query struct{ url.Values }

func queryOf(r *http.Request) query { return query{r.URL.Query()} }

func (q query) on(name string) bool { return q.Get(name) == "true" }

// number returns nil if the parameter is not given.
func (q query) number(name string) *int64 {
	n, err := strconv.ParseInt(q.Get(name), 10, 64)
	if err != nil {
		return nil
	}
	return &n
}

// limit returns the size of a page.
func (q query) limit(usual, most int) (int, error) {
	given := q.number("limit")
	if given == nil {
		return usual, nil
	}
	if *given < 1 || *given > int64(most) {
		return 0, refusal(http.StatusBadRequest, "limit is a number from 1 to %d", most)
	}
	return int(*given), nil
}
