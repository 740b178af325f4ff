package httpapi

import (
	"runtime/debug"
	"sync"
)

// bulkGCPercent is the garbage that may pile up during a large request, as a share of what is in use.
// Such a request holds mostly compressed blocks, which the collector need not scan, so collecting often costs little.
const bulkGCPercent = 20

// collector counts the large requests in the process, and remembers its usual setting.
var collector struct {
	sync.Mutex
	requests, usual int
}

// collectOften holds the process's memory near what it needs, until done is called.
func collectOften() (done func()) {
	collector.Lock()
	defer collector.Unlock()
	if collector.requests == 0 {
		collector.usual = debug.SetGCPercent(bulkGCPercent)
	}
	collector.requests++
	return func() {
		collector.Lock()
		defer collector.Unlock()
		collector.requests--
		if collector.requests == 0 {
			debug.SetGCPercent(collector.usual)
		}
	}
}
