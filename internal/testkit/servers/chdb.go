//go:build unix

package servers

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// chdbVersion is the one that .ci/install-servers installs.
const chdbVersion = "3.4.0"

//go:embed chdb.js
var chdbFront []byte

// EachClickHouse runs a test against Debian's old server, and against a current engine.
func EachClickHouse(t *testing.T, test func(*testing.T, *ClickHouse)) {
	t.Helper()
	t.Run("debian", func(t *testing.T) { test(t, RunClickHouse(t)) })
	t.Run("current", func(t *testing.T) { test(t, runChDB(t)) })
}

// runChDB starts a current ClickHouse engine behind a small HTTP front. It runs one
// statement at a time, checks no login, and answers every error with 500.
func runChDB(t testing.TB) *ClickHouse {
	t.Helper()
	node := Need(t, "node", "nodejs")
	modules := NodeModules(t, "chdb", chdbVersion)
	addr := Addr(t)
	folder := t.TempDir()
	front := filepath.Join(folder, "chdb.js")
	if err := os.WriteFile(front, chdbFront, 0o600); err != nil {
		t.Fatal(err)
	}
	command := func() *exec.Cmd {
		cmd := exec.Command(node, front, Port(addr), folder) //nolint:gosec,noctx // Run ends it
		cmd.Dir = folder
		cmd.Env = append(os.Environ(), "NODE_PATH="+modules, "TZ=Asia/Tokyo") // the zone of clickHouseConfig
		return cmd
	}
	return &ClickHouse{Run(t, command, func() bool { return Accepts(addr) }), addr, "http://" + addr}
}
