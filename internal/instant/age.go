package cmd

import (
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// parseAge reads a Go duration, or a number of days or weeks such as 90d.
func parseAge(text string) (age time.Duration, ok bool) {
	const longest = 100 * 365 * day
	for suffix, unit := range map[string]time.Duration{"d": day, "w": 7 * day} {
		if number, found := strings.CutSuffix(text, suffix); found {
			count, err := strconv.ParseFloat(number, 64)
			return time.Duration(count * float64(unit)), err == nil && count >= 0 && count <= float64(longest/unit)
		}
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0 && age <= longest
}
