package stats

import (
	"math"
	"strconv"
)

// Percent is a share, from 0 to 100. It is exact, and is rounded only once, when it is printed.
type Percent float64

func percent(part, whole int64) Percent { return inPercent(float64(part) / float64(max(whole, 1))) }

func inPercent(share float64) Percent { return Percent(100 * share) }

// decimals returns at least so many, and enough for two digits of a small share.
func (p Percent) decimals(least int) int {
	const most = 8
	if p <= 0 {
		return least
	}
	return min(max(least, 1-int(math.Floor(math.Log10(float64(p))))), most)
}

func (p Percent) String() string {
	if p >= 99.95 && p < 100 {
		return ">99.9%"
	}
	return strconv.FormatFloat(float64(p), 'f', p.decimals(1), 64) + "%"
}

// digits is the number for programs.
func (p Percent) digits() string {
	scale := math.Pow10(p.decimals(2))
	return strconv.FormatFloat(math.Round(float64(p)*scale)/scale, 'f', -1, 64)
}

// MarshalJSON implements json.Marshaler.
func (p Percent) MarshalJSON() ([]byte, error) { return []byte(p.digits()), nil }
