package linkpath

import "github.com/turnout-edge/turnout/internal/base/watch"

// Watch returns a watcher of the link files that the paths cover, new ones included.
func Watch(paths []string) *watch.Watcher {
	return watch.New(func() []string {
		listing, _ := List(paths) // whoever loads them reports the error
		return listing.Files
	})
}
