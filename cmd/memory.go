package cmd

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// heapShare leaves the rest of a container's memory to stacks, code and sockets.
const heapShare = 0.85

// respectMemoryLimit has the collector work harder near a container's limit,
// unless GOMEMLIMIT is set.
func (a *app) respectMemoryLimit() {
	// It fails where there is no cgroup to read, and so no limit to respect.
	if limit, err := memlimit.Set(memlimit.WithRatio(heapShare)); err == nil && limit > 0 && limit < math.MaxInt64 {
		a.log.Info("the heap is limited", "bytes", limit)
	}
}
