//go:build unix

package socket

import (
	"math"
	"syscall"
)

// Room returns how many connections fit within the process's limit on open files. It leaves
// some for everything else: the admin port, link files, clicks and the database.
func Room() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	files := int(min(limit.Cur, math.MaxInt32))
	return files - min(files/2, 1024)
}
