//go:build unix

package servers

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// NodeModules returns the folder into which .ci/install-npm has put a package.
func NodeModules(t testing.TB, name, version string) string {
	t.Helper()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	modules := filepath.Join(cache, "turnout", name+"-"+version, "node_modules")
	if _, err := os.Stat(modules); err != nil { //nolint:gosec // the user's own cache
		missing := t.Skipf
		if os.Getenv("CI") == "true" {
			missing = t.Fatalf
		}
		missing("%s is missing; install it with: .ci/install-npm %[1]s %s", name, version)
	}
	return modules
}
