package stats

import (
	"math"
	"slices"

	"github.com/axiomhq/hyperloglog"
	"github.com/cespare/xxhash/v2"

	"github.com/turnout-edge/turnout/clicks"
)

// visitorSQL is visitorOf for ClickHouse.
const visitorSQL = "cityHash64(if(ip = '', id, concat(ip, ' ', ua_hash)))"

// visitorOf tells visitors apart by their network and browser. A click without an address is a visitor of its own.
func visitorOf(e *clicks.Event) uint64 {
	if e.IP == "" {
		return xxhash.Sum64String(e.ID)
	}
	var buffer [64]byte
	return xxhash.Sum64(append(append(append(buffer[:0], e.IP...), ' '), e.UAHash...))
}

// precision is that of a HyperLogLog sketch, which takes 2^precision bytes.
type precision uint8

const (
	finest   precision = 14
	coarsest precision = 6
	// exactVisitors is how many visitors are counted exactly at the finest precision.
	exactVisitors = 1000
	hashBytes     = 8
	// sketchBytes is what a sketch costs beside its registers.
	sketchBytes = 64
)

// exactLimit keeps a list of visitors no larger than the sketch that replaces it.
func (p precision) exactLimit() int { return min(exactVisitors, 1<<p/hashBytes) }

// standardError is relative to the count.
func (p precision) standardError() float64 { return 1.04 / math.Sqrt(float64(int(1)<<p)) }

// marginPercent is three standard errors, rounded up to a tenth. All but 3 in 1,000 estimates are within it.
func (p precision) marginPercent() float64 { return math.Ceil(3*p.standardError()*1000) / 10 }

// visitors counts distinct visitors: in a list while they are few, and then in a sketch.
type visitors struct {
	few    []uint64 // sorted
	sketch *hyperloglog.Sketch
	// counted is those that ClickHouse has counted.
	counted int64
	// estimated is the precision of the count, or 0 while it is exact.
	estimated precision
}

func (v *visitors) add(visitor uint64, p precision) {
	if v.sketch != nil {
		v.sketch.InsertHash(visitor)
	} else if i, found := slices.BinarySearch(v.few, visitor); !found {
		v.few = slices.Insert(v.few, i, visitor)
		v.fit(p)
	}
}

func (v *visitors) addCounted(n int64) {
	v.counted += n
	if v.counted > exactVisitors {
		v.estimated = finest
	}
}

// fit replaces a list that is too long for that precision.
func (v *visitors) fit(p precision) {
	if len(v.few) <= p.exactLimit() {
		return
	}
	v.sketch, _ = hyperloglog.NewSketch(uint8(p), false) // the precision is valid
	for _, visitor := range v.few {
		v.sketch.InsertHash(visitor)
	}
	v.few = nil
	v.estimated = p
}

func (v *visitors) bytes() int {
	if v.sketch != nil {
		return sketchBytes + 1<<v.estimated
	}
	return cap(v.few) * hashBytes
}

// count never estimates more visitors than there were clicks.
func (v *visitors) count(clicks int64) int64 {
	if v.sketch != nil {
		return min(int64(v.sketch.Estimate()), clicks) //nolint:gosec // far below 2^63
	}
	return min(int64(len(v.few))+v.counted, clicks)
}

func (v *visitors) standardError() float64 {
	if v.estimated == 0 {
		return 0
	}
	return v.estimated.standardError()
}
