package sqlite

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/origin/store"
)

func TestAStartOnAFullDiskSaysSo(t *testing.T) {
	folder := servers.SmallDisk(t, 2)
	path := filepath.Join(folder, "turnout.db")
	openStore(t, path).Close()
	_ = os.WriteFile(filepath.Join(folder, "filler"), make([]byte, 4<<20), 0o600) // it stops when the disk is full
	for _, name := range []string{path, path + "-new"} {
		if _, err := Open(
			t.Context(),
			sqlitefile.Scheme+name,
			slog.New(slog.DiscardHandler),
		); !errors.Is(
			err,
			store.ErrDisk,
		) {
			t.Errorf("%s: got %v, want %v", name, err, store.ErrDisk)
		}
	}
}
