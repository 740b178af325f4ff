package files

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/runtime"
)

const (
	liveWithin = 1500 * time.Millisecond
	stall      = 2 * time.Second
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site serves the folder that is the working directory, on a fake clock.
type site struct {
	t      *testing.T
	host   *runtime.Host
	links  origin.Links
	plugin *plugin
}

// manyLinks returns a file whose links l0 to l99 all lead to /VERSION.
func manyLinks(version string) string {
	var text strings.Builder
	text.WriteString("links:\n")
	for i := range 100 {
		fmt.Fprintf(&text, "  l%d: /%s\n", i, version)
	}
	return text.String()
}

// serve runs a test with many.yaml and other.yaml being served.
func serve(t *testing.T, test func(site), paths ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		s := site{t: t, plugin: &plugin{}}
		s.write("many.yaml", manyLinks("old"))
		s.write("other.yaml", "links:\n  other: /old\n")
		options := runtime.Options{Paths: paths, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
		if paths == nil {
			options.Paths = []string{"."}
		}
		var err error
		s.host, err = runtime.Open(t.Context(), nil, options)
		must(t, err)
		s.links, err = s.plugin.open(t.Context(), s.host)
		must(t, err)
		defer func() { must(t, s.plugin.stop(t.Context())) }()
		time.Sleep(10 * time.Millisecond) // so that the test and the polls never wake together
		test(s)
	})
}

func (s site) write(name, text string) {
	s.t.Helper()
	must(s.t, os.WriteFile(name, []byte(text), 0o600))
}

func (s site) want(slug, location string) {
	s.t.Helper()
	synctest.Wait()
	got, _ := s.links.Decide(s.host.Compiler.NewEvaluator(), &rules.Request{Path: "/" + slug, Now: time.Now()})
	if got.Location != location {
		s.t.Fatalf("/%s leads to %q, want %q", slug, got.Location, location)
	}
}

func (s site) wantHealth(failures, successful float64) {
	s.t.Helper()
	synctest.Wait()
	families, err := s.host.Metrics.Gather()
	must(s.t, err)
	got := map[string]float64{}
	for _, family := range families {
		metric := family.GetMetric()[0]
		got[family.GetName()] = metric.GetCounter().GetValue() + metric.GetGauge().GetValue()
	}
	if got["turnout_reload_failures_total"] != failures || got["turnout_last_reload_successful"] != successful {
		s.t.Fatalf("%v failures and last_reload_successful %v, want %v and %v",
			got["turnout_reload_failures_total"], got["turnout_last_reload_successful"], failures, successful)
	}
}

func TestAStalledWriterServesNoPartialFile(t *testing.T) {
	text := manyLinks("newer")
	for name, c := range map[string]struct {
		cut             int
		closes, removes bool
	}{
		"before the first byte":    {cut: 0},
		"within a destination":     {cut: strings.Index(text, "wer\n  l50")},
		"before the last line":     {cut: strings.Index(text, "  l99")},
		"in a file made anew":      {cut: strings.Index(text, "  l99"), removes: true},
		"closed within a line":     {cut: len(text) - 3, closes: true},
		"closed after half":        {cut: strings.Index(text, "  l50"), closes: true},
		"closed before first byte": {cut: 0, closes: true},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, func(s site) {
				if c.removes {
					must(s.t, os.Remove("many.yaml"))
				}
				writer, err := os.Create("many.yaml")
				must(s.t, err)
				_, err = writer.WriteString(text[:c.cut])
				must(s.t, err)
				if c.closes {
					must(s.t, writer.Close())
					writer, err = os.OpenFile("many.yaml", os.O_WRONLY|os.O_APPEND, 0)
					must(s.t, err)
				} else {
					s.plugin.watcher.Poke()
					synctest.Wait()
				}
				s.write("other.yaml", "links:\n  other: /edited\n")
				for waited := time.Duration(0); waited < stall; waited += 50 * time.Millisecond {
					time.Sleep(50 * time.Millisecond)
					s.want("l0", "/old")
					s.want("l99", "/old")
				}
				s.want("other", "/edited")
				_, err = writer.WriteString(text[c.cut:])
				must(s.t, err)
				must(s.t, writer.Close())
				time.Sleep(liveWithin)
				s.want("l99", "/newer")
				s.wantHealth(0, 1)
			})
		})
	}
}

func TestAStalledWriterInANewFolderServesNoCutDestination(t *testing.T) {
	serve(t, func(s site) {
		must(s.t, os.Mkdir("team", 0o700))
		writer, err := os.Create("team/new.yaml")
		must(s.t, err)
		_, err = writer.WriteString("links:\n  new: https://example.co")
		must(s.t, err)
		time.Sleep(stall)
		s.want("new", "")
		_, err = writer.WriteString("m/\n")
		must(s.t, err)
		must(s.t, writer.Close())
		time.Sleep(liveWithin)
		s.want("new", "https://example.com/")
	})
}

func TestOrdinaryEditsGoLiveQuickly(t *testing.T) {
	serve(t, func(s site) {
		s.write("many.yaml", manyLinks("newer"))
		time.Sleep(liveWithin)
		s.want("l99", "/newer")

		s.write("many.yaml", strings.TrimSuffix(manyLinks("newer"), "  l99: /newer\n"))
		time.Sleep(stall + liveWithin)
		s.want("l99", "")

		s.write(".swap", "links: {l0: /alone}")
		must(s.t, os.Rename(".swap", "many.yaml"))
		s.write("added.yaml", "links: {added: /added}")
		must(s.t, os.Remove("other.yaml"))
		time.Sleep(liveWithin)
		s.want("l0", "/alone")
		s.want("added", "/added")
		time.Sleep(stall)
		s.want("other", "")
		s.wantHealth(0, 1)
	})
}

func TestAFileCutToNothingKeepsItsLinks(t *testing.T) {
	serve(t, func(s site) {
		blanks := []string{"", "\n", "# to do\n", "links:\n", "domain: go.example.com\nlinks:"}
		for i, text := range blanks {
			s.write("many.yaml", text)
			time.Sleep(2 * stall)
			s.want("l0", "/old")
			s.wantHealth(float64(i+1), 0)
		}
		s.write("many.yaml", "links: {}\n")
		s.write("draft.yaml", "# never had links\n")
		s.plugin.watcher.Poke()
		time.Sleep(2 * stall)
		s.want("l0", "")
		s.wantHealth(float64(len(blanks)), 1)
	})
}

func TestABusyFileHoldsUpNoOther(t *testing.T) {
	serve(t, func(s site) {
		rewrite := func() {
			for i := range int(liveWithin / (80 * time.Millisecond)) {
				s.write("many.yaml", manyLinks("busy")+strings.Repeat("\n", i))
				time.Sleep(80 * time.Millisecond)
			}
		}
		s.write("other.yaml", "links:\n  other: /edited\n")
		rewrite()
		s.want("other", "/edited")
		s.want("l99", "/old")

		s.write("other.yaml", "links:\n  l5: /taken-twice\n")
		rewrite()
		s.want("l5", "/old")
		s.wantHealth(1, 0)
	})
}

func TestALinkMovedBetweenFilesIsNeverMissing(t *testing.T) {
	serve(t, func(s site) {
		time.Sleep(450 * time.Millisecond)
		s.write("other.yaml", "links:\n  remaining: /old\n")
		time.Sleep(80 * time.Millisecond) // a poll falls between the two writes
		s.write("many.yaml", manyLinks("old")+"  other: /old\n")
		for range 30 {
			time.Sleep(50 * time.Millisecond)
			s.want("other", "/old")
		}
		s.want("remaining", "/old")
	})
}

func TestAReloadIsRetriedOnceDescriptorsAreFree(t *testing.T) {
	serve(t, func(s site) {
		s.write("other.yaml", "links:\n  other: /edited\n")
		var limit syscall.Rlimit
		must(s.t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
		must(s.t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 0, Max: limit.Max}))
		time.Sleep(5 * time.Second)
		must(s.t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
		s.want("other", "/old")
		s.wantHealth(1, 0)
		time.Sleep(liveWithin)
		s.want("other", "/edited")
		s.wantHealth(1, 1)
	}, "many.yaml", "other.yaml")
}

func TestAPipeBlocksNothing(t *testing.T) {
	t.Run("in a folder", func(t *testing.T) {
		serve(t, func(s site) {
			must(s.t, syscall.Mkfifo("pipe.yaml", 0o600))
			must(s.t, os.Symlink("pipe.yaml", "to-pipe.yaml"))
			s.write("other.yaml", "links:\n  other: /edited\n")
			time.Sleep(liveWithin)
			s.want("other", "/edited")
		})
	})
	t.Run("in place of a named file", func(t *testing.T) {
		serve(t, func(s site) {
			must(s.t, os.Remove("many.yaml"))
			must(s.t, syscall.Mkfifo("many.yaml", 0o600))
			s.write("other.yaml", "links:\n  other: /edited\n")
			s.plugin.watcher.Poke()
			s.want("other", "/edited")
			s.want("l0", "/old")
		}, "many.yaml", "other.yaml")
	})
}

func TestAnOpenFileNeverGoesLive(t *testing.T) {
	for _, name := range []string{"many.yaml", "team/new.yaml"} {
		serve(t, func(s site) {
			must(s.t, os.Mkdir("team", 0o700))
			writer, err := os.Create(name)
			must(s.t, err)
			_, err = writer.WriteString(strings.Replace(manyLinks("new"), "links:", "domain: x.test\nlinks:", 1))
			must(s.t, err)
			time.Sleep(time.Minute)
			s.plugin.watcher.Poke()
			time.Sleep(liveWithin)
			s.want("l0", "/old")
			if s.links.HasDomain("x.test") {
				s.t.Errorf("%s went live while it was open", name)
			}
			s.wantHealth(0, 1)
			_, err = writer.WriteString("---\n" + strings.ReplaceAll(manyLinks("old"), "  l", "  "+name[:1]) + "\n")
			must(s.t, errors.Join(err, writer.Close()))
			s.plugin.watcher.Poke()
			time.Sleep(liveWithin)
			if !s.links.HasDomain("x.test") {
				s.t.Errorf("%s did not go live once it was closed", name)
			}
		})
	}
}

func TestAFileWhoseWriterDiedWaitsToBeConfirmed(t *testing.T) {
	text := manyLinks("newer")
	confirmations := map[string]func(s site, text string){
		"saved again": func(s site, text string) {
			s.write("many.yaml", text)
			must(s.t, os.Chtimes("many.yaml", time.Time{}, time.Now())) // the real clock may not have moved
		},
		"SIGHUP": func(s site, _ string) { s.plugin.watcher.Poke() },
		"renamed": func(s site, text string) {
			s.write(".new", text+" ")
			must(s.t, os.Rename(".new", "many.yaml"))
		},
		"symlinked": func(s site, text string) {
			s.write(".new", text+" ")
			must(s.t, errors.Join(os.Remove("many.yaml"), os.Symlink(".new", "many.yaml")))
		},
	}
	for name, confirm := range confirmations {
		for _, cut := range []int{len(text) - 3, strings.Index(text, "  l50")} {
			t.Run(fmt.Sprint(name, " ", cut), func(t *testing.T) {
				serve(t, func(s site) {
					s.write("many.yaml", text[:cut])
					time.Sleep(time.Minute)
					must(s.t, os.Chmod("many.yaml", 0o640))
					time.Sleep(time.Minute)
					s.want("l0", "/old")
					s.wantHealth(2, 0)
					confirm(s, text[:cut])
					time.Sleep(liveWithin)
					s.want("l0", "/newer")
					s.wantHealth(2, 1)
				})
			})
		}
	}
}

func TestALinkDisappearsOnlyAfterStillness(t *testing.T) {
	serve(t, func(s site) {
		must(s.t, os.Remove("many.yaml"))
		time.Sleep(stall)
		s.want("l0", "/old")
		s.write("many.yaml", strings.Replace(manyLinks("old"), "  l5: /old\n", "", 1))
		s.write("other.yaml", "links:\n  other: /edited\n")
		time.Sleep(stall)
		s.want("l5", "/old")
		s.want("other", "/edited")
		time.Sleep(liveWithin)
		s.want("l5", "")

		must(s.t, os.Rename("many.yaml", "renamed.yaml"))
		s.write("other.yaml", "links:\n  other: /again\n")
		time.Sleep(liveWithin)
		s.want("other", "/again")

		must(s.t, os.Remove("renamed.yaml"))
		time.Sleep(stall + liveWithin)
		s.want("l0", "")
		s.wantHealth(0, 1)

		s.write("renamed.yaml", "links:\n  l0: https://example.co")
		time.Sleep(time.Minute)
		s.want("l0", "")
		s.wantHealth(1, 0)
	})
}

func TestAFileThatIsOpenAtTheStartWaitsToBeClosed(t *testing.T) {
	name := filepath.Join(t.TempDir(), "open.yaml")
	writer, err := os.Create(name)
	must(t, err)
	_, err = writer.WriteString("links:\n  a: https://example.co")
	must(t, err)
	serve(t, func(s site) {
		s.want("other", "/old")
		time.Sleep(time.Minute)
		s.want("a", "")
		_, err = writer.WriteString("m/\n")
		must(s.t, errors.Join(err, writer.Close()))
		time.Sleep(liveWithin)
		s.want("a", "https://example.com/")
	}, ".", name)
}
