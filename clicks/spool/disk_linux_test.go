package spool_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/clicks/spool"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func TestASpoolLeavesRoomOnTheDisk(t *testing.T) {
	folder := servers.SmallDisk(t, 20)
	s, err := spool.Open(filepath.Join(folder, "spool"), 1<<30)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	lines := bytes.Repeat([]byte(strings.Repeat("x", 399)+"\n"), 500)
	total := 0
	for stored := 0; err == nil; total += stored {
		stored, err = s.Append(lines)
	}
	if err := os.WriteFile(
		filepath.Join(folder, "turnout.db"),
		make([]byte, 1000<<10),
		0o600,
	); err != nil ||
		total < 18<<20 {
		t.Errorf("after %d bytes of clicks: %v", total, err)
	}
}
