//go:build unix

package diskroom

import "syscall"

func measure(path string) (free, total int64) {
	var disk syscall.Statfs_t
	if syscall.Statfs(path, &disk) != nil {
		return 0, 0
	}
	//nolint:gosec,unconvert // the fields' types differ between systems, and no disk has 2^63 bytes
	return int64(disk.Bavail) * int64(disk.Bsize), int64(disk.Blocks) * int64(disk.Bsize)
}
