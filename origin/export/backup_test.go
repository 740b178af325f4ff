package export_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/turnout-edge/turnout/origin/export"
)

const whole = `{"turnout_backup":{"format":1,"revision":3,"time":"2027-01-02T03:04:05Z"}}
{"slug":"café","owner":"api","link":{"to":"/a"}}
{"end":{"links":1}}
`

func TestOnlyAWholeBackupReplacesAnOlderOne(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "links.backup")
	for range 2 {
		if links, err := export.SaveBackup(path, strings.NewReader(whole), false); links != 1 || err != nil {
			t.Fatalf("got %d links and %v", links, err)
		}
	}
	for _, length := range []int{0, 10, strings.Index(whole, `{"end"`), len(whole) - 2} {
		if _, err := export.SaveBackup(path, strings.NewReader(whole[:length]), false); err == nil {
			t.Errorf("the first %d bytes were taken for a backup", length)
		}
	}
	kept, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(folder); string(kept) != whole || len(files) != 1 {
		t.Errorf("the folder has %v, and the backup is %q", files, kept)
	}
}

func TestSaveLeavesAnotherFileAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "links.yaml")
	if err := os.WriteFile(path, []byte("links: {a: /a}"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := export.SaveBackup(path, strings.NewReader(whole), false)
	if kept, _ := os.ReadFile(path); err == nil || string(kept) != "links: {a: /a}" {
		t.Errorf("got %v, and the file is %q", err, kept)
	}
}

func TestReadBackup(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(whole)
	for _, saved := range []string{whole, "\uFEFF" + whole, utf16} {
		if got, err := export.ReadBackup("b", strings.NewReader(saved)); string(got) != whole || err != nil {
			t.Errorf("got %q and %v", got, err)
		}
	}
	for _, foreign := range []string{"", "links: {a: /a}\n", "\x1f\x8b\x08"} {
		if _, err := export.ReadBackup("b", strings.NewReader(foreign)); err == nil {
			t.Errorf("%q was taken for a backup", foreign)
		}
	}
}
