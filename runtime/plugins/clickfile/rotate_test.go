//go:build unix

package clickfile

import (
	"flag"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
	"github.com/turnout-edge/turnout/runtime"
)

func openWithFlags(t *testing.T, path string, args ...string) (*fileSink, *strings.Builder) {
	t.Helper()
	plugin := Plugin()
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	plugin.Flags(flags)
	must(t, flags.Parse(args))
	log := &strings.Builder{}
	host := &runtime.Host{Options: runtime.Options{Log: slog.New(slog.NewTextHandler(log, nil))}}
	sink, err := plugin.Sink(t.Context(), host, path)
	must(t, err)
	t.Cleanup(func() { must(t, sink.Close(t.Context())) })
	return sink.(*fileSink), log
}

func TestRotationLosesOnlyWhatItIsToldTo(t *testing.T) {
	for keep, c := range map[string]struct{ files, firstClick int }{"0": {4, 0}, "2": {2, 1000}} {
		t.Chdir(t.TempDir())
		must(t, os.WriteFile("clicks.jsonl.1", nil, 0o600)) // logrotate's
		sink, log := openWithFlags(t, "clicks.jsonl", "--clicks-rotate", "64KiB", "--clicks-keep", keep)
		for first := 0; first < 2500; first += 500 {
			_, err := sink.Write(t.Context(), fakeclicks.Lines(first, first+500))
			must(t, err)
		}
		sink.rotator.background.Wait()

		names, err := clicklog.Rotated("clicks.jsonl")
		must(t, err)
		if len(names) != c.files || !strings.HasSuffix(names[0], ".gz") || strings.HasSuffix(names[c.files-1], ".gz") {
			t.Fatalf("keeping %s: the rotated files are %q", keep, names)
		}
		var got, want []string
		_, err = clicklog.Read(append(names, "clicks.jsonl"),
			func(e *clicks.Event) { got = append(got, strings.Clone(e.ID)) })
		must(t, err)
		for i := c.firstClick; i < 2500; i++ {
			want = append(want, fakeclicks.Event(i).ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("keeping %s: read %d clicks, want %d in order", keep, len(got), len(want))
		}
		if logged := strings.Count(log.String(), "deleted the oldest"); logged != 4-c.files {
			t.Errorf("keeping %s: %d deletions were logged", keep, logged)
		}
		wantFile(t, "clicks.jsonl.1", "")
	}
}

func TestOnlyTheDefaultFileRotatesUnasked(t *testing.T) {
	for _, c := range []struct {
		path    string
		args    []string
		rotates bool
	}{
		{"clicks.jsonl", nil, true},
		{"clicks.jsonl", []string{"--clicks-rotate", "0"}, false},
		{"mine.jsonl", nil, false},
		{"mine.jsonl", []string{"--clicks-rotate", "1GiB"}, true},
	} {
		t.Chdir(t.TempDir())
		sink, _ := openWithFlags(t, c.path, c.args...)
		must(t, os.Truncate(c.path, defaultRotation)) // sparse
		_, err := sink.Write(t.Context(), clicks.Batch("1\n"))
		must(t, err)
		if names, _ := clicklog.Rotated(c.path); (len(names) == 1) != c.rotates {
			t.Errorf("%s %q: the rotated files are %q", c.path, c.args, names)
		}
	}
}
