// Package view reads bytes as text without copying them. It is the project's
// only use of package unsafe.
package view

import "unsafe"

// String returns a string that is valid until b next changes.
func String(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b)) //nolint:gosec // callers keep b still while they read
}
