//go:build unix

package servers

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func TestTheBinaryHasTheRaceDetectorIfTheTestHas(t *testing.T) {
	binary := BuildTurnout(t)
	if output, err := exec.Command(binary, "version").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if raceDetector {
		binary = filepath.Join(filepath.Dir(binary), "binary")
	}
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		t.Fatal(err)
	}
	if got := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}); got != raceDetector {
		t.Errorf("built with -race: %t, want %t", got, raceDetector)
	}
}

// go test decides whether a result still holds from the log that -test.testlogfile writes.
func TestTheTestCacheSeesTheSourcesOfTheBinary(t *testing.T) {
	skipIfShort(t, "the turnout binary")
	path := filepath.Join(t.TempDir(), "log")
	test := exec.Command(os.Args[0], "-test.run=TestTheBinaryHasTheRaceDetector", "-test.testlogfile="+path)
	if output, err := test.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	log, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{"/cmd/turnout/main.go", "/origin/httpapi", "/openapi.yaml", "/go.mod"} {
		if !strings.Contains(string(log), source+"\n") {
			t.Errorf("a change to %s would leave a cached result standing", source)
		}
	}
}

// errorRecorder keeps the errors that would have failed a test.
type errorRecorder struct {
	testing.TB
	errors string
}

func (r *errorRecorder) Errorf(format string, args ...any) { r.errors += fmt.Sprintf(format, args...) }

func TestARaceInASubprocessFailsTheTest(t *testing.T) {
	if !raceDetector {
		t.Skip("it needs -race")
	}
	racy := filepath.Join(t.TempDir(), "racy")
	if _, err := runGo(nil, "build", "-race", "-o", racy, "./testdata/racy"); err != nil {
		t.Fatal(err)
	}
	var recorder errorRecorder
	t.Run("ignoring its output and exit code", func(t *testing.T) {
		recorder.TB = t
		_ = exec.Command(failOnRace(&recorder, racy)).Run()
	})
	if !strings.Contains(recorder.errors, "DATA RACE") {
		t.Errorf("got %q, want the report of a race", recorder.errors)
	}
}
