package clicklog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// DefaultFile is where clicks go unless told otherwise.
const DefaultFile = "clicks.jsonl"

// Gzipped ends the name of a rotated file once it is compressed.
const Gzipped = ".gz"

// stampLayout sorts by time, and is unlike any name that logrotate gives.
const stampLayout = "20060102T150405.000000000Z"

// RotatedName returns the name that a click file gets when it is rotated.
func RotatedName(path string, at time.Time) string { return path + "." + at.UTC().Format(stampLayout) }

// Rotated returns the files that were rotated from path, oldest first. Of one that
// is there both plain and gzipped, it returns the plain one.
func Rotated(path string) ([]string, error) {
	folder := filepath.Dir(path)
	entries, err := os.ReadDir(folder)
	var names []string
	for _, entry := range entries {
		stamp, ours := strings.CutPrefix(entry.Name(), filepath.Base(path)+".")
		if _, err := time.Parse(stampLayout, strings.TrimSuffix(stamp, Gzipped)); ours && err == nil {
			names = append(names, filepath.Join(folder, entry.Name()))
		}
	}
	return slices.CompactFunc(names, func(a, b string) bool {
		return strings.TrimSuffix(a, Gzipped) == strings.TrimSuffix(b, Gzipped)
	}), err
}
