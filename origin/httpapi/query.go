package httpapi

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/origin/api"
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

// parseQuery is strict, because a request that lost its ?domain= or its filter would be about other links.
func parseQuery(raw string, known []string) (url.Values, error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, api.Refusal(api.BadRequest, "the query cannot be read: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return nil, api.Refusal(api.BadRequest, "unknown parameter %q%s", name, suggest.Hint(name, known))
		}
		if len(values[name]) > 1 {
			return nil, api.Refusal(api.BadRequest, "the parameter %q is given twice", name)
		}
		if expected := parameters[name](values.Get(name)); expected != nil {
			return nil, api.Refusal(api.BadRequest, "%s is %v", name, expected)
		}
	}
	return values, nil
}
