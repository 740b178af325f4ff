//go:build !unix

package socket

import "math"

// Room returns how many connections the system lets a process keep.
func Room() int { return math.MaxInt32 }
