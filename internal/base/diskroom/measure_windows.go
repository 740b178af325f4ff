package diskroom

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

func measure(path string) (free, total int64) {
	var available, size uint64
	folder, err := windows.UTF16PtrFromString(filepath.Dir(path))
	if err != nil || windows.GetDiskFreeSpaceEx(folder, &available, &size, nil) != nil {
		return 0, 0
	}
	return int64(available), int64(size)
}
