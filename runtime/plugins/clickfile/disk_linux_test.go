package clickfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func TestClicksLeaveRoomOnTheDisk(t *testing.T) {
	folder := servers.SmallDisk(t, 20)
	sink, _ := openWithFlags(t, filepath.Join(folder, "clicks.jsonl"))
	batch := fakeclicks.Lines(0, 500)
	for err := error(nil); err == nil; {
		_, err = sink.Write(t.Context(), batch)
	}
	must(t, os.WriteFile(filepath.Join(folder, "turnout.db"), make([]byte, 1000<<10), 0o600))
	if info, _ := sink.file.Stat(); info.Size() < 18<<20 {
		t.Errorf("clicks stopped at %d bytes", info.Size())
	}
}

func TestWhatACrashLeftHalfCompressedIsRemoved(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile(".compressing-123", nil, 0o600))
	openWithFlags(t, "clicks.jsonl")
	if _, err := os.Stat(".compressing-123"); err == nil {
		t.Error("it is still there")
	}
}
