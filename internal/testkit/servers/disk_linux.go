package servers

import (
	"fmt"
	"syscall"
	"testing"
)

// SmallDisk returns a folder on a disk of its own, of that many MiB. It skips the test without the right to mount one.
func SmallDisk(t testing.TB, mebibytes int) string {
	t.Helper()
	folder := t.TempDir()
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, fmt.Sprintf("size=%dm", mebibytes)); err != nil {
		t.Skip("a small disk cannot be mounted: ", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(folder, syscall.MNT_DETACH) })
	return folder
}
