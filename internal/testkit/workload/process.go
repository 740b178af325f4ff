//go:build linux

package workload

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// family returns a process and its children.
func family(pid int) []int {
	ids := []int{pid}
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for field := range strings.FieldsSeq(string(children)) {
		if id, err := strconv.Atoi(field); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// CPU returns the user and system time of every thread of a process and its children.
func CPU(pid int) (total time.Duration) {
	for _, id := range family(pid) {
		const scheduledTime = 2
		clock := int32(^id<<3 | scheduledTime) //nolint:gosec // as clock_getcpuclockid makes it
		var used unix.Timespec
		if unix.ClockGettime(clock, &used) == nil {
			total += time.Duration(used.Nano())
		}
	}
	return total
}

// Resident returns the resident bytes of a process or its largest child, since
// nginx's worker shares its pages with its master.
func Resident(pid int) (largest int) {
	for _, id := range family(pid) {
		var size, pages int
		statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", id))
		if _, err := fmt.Sscan(string(statm), &size, &pages); err == nil {
			largest = max(largest, pages*os.Getpagesize())
		}
	}
	return largest
}

// PeakResident returns the most resident bytes that a process has had since the last call.
func PeakResident(pid int) (bytes int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &bytes)
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0)
	return bytes << 10
}
