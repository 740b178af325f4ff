// Package diskroom keeps clicks from filling a disk that also holds a database or certificates.
package diskroom

import "errors"

const largestReserve = 256 << 20

// ErrLow says that a write would go into the room that is left for others.
var ErrLow = errors.New("the disk is nearly full, and clicks leave the rest of it free")

// Check returns ErrLow if writing so many bytes at a path would leave less than 256 MiB
// free, or a twentieth of a small disk. A disk that does not tell its size has room.
func Check(path string, bytes int64) error {
	free, total := measure(path)
	if total > 0 && free-bytes < min(largestReserve, total/20) {
		return ErrLow
	}
	return nil
}
