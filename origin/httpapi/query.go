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
	"clicks": isSwitch, "conversions": isSwitch, "include_bots": isSwitch, "specs": isSwitch, "verbatim": isSwitch,
	"base": isNumber, "limit": isNumber, "max_deletes": isNumber, "revision": isNumber, "slug_length": isNumber,
	"cursor": isText, "domain": isText, "message": isText, "owner": isText, "slug": isText,
	"author": isText, "q": isText, "sort": isText, "tag": isText, "link": isText, "by": isText,
	"since": isText, "until": isText, "timezone": isText, "interval": isText, "format": isText,
	"live_at": isTime, "repeat_window": isDuration,
}

// repeatable has the parameters that may be given several times, by route.
var repeatable = map[string][]string{"GET /v1/stats": {"link", "tag", "by"}, "POST /v1/stats": {"link", "tag", "by"}}

func isDuration(value string) error {
	if _, err := time.ParseDuration(value); err != nil {
		return errors.New("a length of time such as 10s")
	}
	return nil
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
func parseQuery(raw string, r route) (url.Values, error) {
	known := r.parameters
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, api.Refusal(api.BadRequest, "the query cannot be read: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return nil, api.Refusal(api.BadRequest, "unknown parameter %q%s", name, suggest.Hint(name, known))
		}
		if len(values[name]) > 1 && !slices.Contains(repeatable[r.pattern], name) {
			return nil, api.Refusal(api.BadRequest, "the parameter %q is given twice", name)
		}
		for _, value := range values[name] {
			if expected := parameters[name](value); expected != nil {
				return nil, api.Refusal(api.BadRequest, "%s is %v", name, expected)
			}
		}
	}
	return values, nil
}
