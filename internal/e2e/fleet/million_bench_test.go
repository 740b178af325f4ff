//go:build linux

package fleet

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

var manyLinks = flag.Int("many", 1_000_000, "how many six-rule links BenchmarkMillionInOneWrite uses")

// sixRuleSpecs yields each link's slug and JSON. Only one is compiled; the others get their own destinations.
func sixRuleSpecs(b *testing.B, count int) iter.Seq2[string, string] {
	set, err := linkfile.Loader{KeepJSON: true}.Parse("links.yaml", workload.SixRules(0, 1))
	if err != nil {
		b.Fatal(err)
	}
	return func(yield func(string, string) bool) {
		for i := range count {
			spec := string(set.Entries[0].JSON)
			for _, branch := range workload.Branches {
				spec = strings.Replace(spec, workload.Destination(0, branch), workload.Destination(i, branch), 1)
			}
			if !yield(workload.Slug(i), spec) {
				return
			}
		}
	}
}

// postStream sends what write writes, and fails unless the answer is 200.
func postStream(b *testing.B, url string, write func(io.Writer)) {
	body, pipe := io.Pipe()
	go func() {
		buffered := bufio.NewWriterSize(pipe, 64<<10)
		write(buffered)
		pipe.CloseWithError(buffered.Flush())
	}()
	request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, url, body)
	request.Header.Set("Authorization", "Bearer "+servers.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	start, _ := io.ReadAll(io.LimitReader(response.Body, 500))
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
		b.Fatalf("%s: %s %s, %v", url, response.Status, start, err)
	}
}

// smallRequests returns the median times of a pattern's write and of a list by owner.
func smallRequests(b *testing.B, f *servers.Fleet) (pattern, byOwner time.Duration) {
	median := func(method, path string, body func(i int) string) time.Duration {
		var times []time.Duration
		for i := range 21 {
			began := time.Now()
			if r := f.API(method, path, body(i)); r.Status >= 300 {
				b.Fatal(r.Status, r.Body)
			}
			times = append(times, time.Since(began))
		}
		slices.Sort(times)
		return times[len(times)/2]
	}
	pattern = median("PUT", "/v1/links/p%2F%7Bx%7D",
		func(i int) string { return fmt.Sprintf(`{"pattern":true,"to":"https://example.com/%d"}`, i) })
	return pattern, median("GET", "/v1/links?owner=api", func(int) string { return "" })
}

// BenchmarkMillionInOneWrite reports the peak memory of serve --api, whose L1 stays empty, during each
// kind of large write. It also compares two small requests before and after the links are there.
func BenchmarkMillionInOneWrite(b *testing.B) {
	specs := sixRuleSpecs(b, *manyLinks)
	plan := func(w io.Writer) {
		separator := `{"owner":"files","brief":true,"links":[`
		for slug, spec := range specs {
			fmt.Fprintf(w, `%s{"slug":%q,"digest":%q}`, separator, slug, origin.Digest([]byte(spec+" ")))
			separator = ","
		}
		fmt.Fprint(w, "]}")
	}
	apply := func(w io.Writer) {
		for slug, spec := range specs {
			fmt.Fprintf(w, `{"slug":%q,"link":%s}`+"\n", slug, spec)
		}
	}
	restore := func(w io.Writer) { // every link changes
		fmt.Fprintln(w, `{"turnout_backup":{"format":1}}`)
		for slug, spec := range specs {
			fmt.Fprintf(w, `{"slug":%q,"owner":"files","link":{"title":"x",%s}`+"\n", slug, spec[1:])
		}
		fmt.Fprintf(w, `{"end":{"links":%d}}`, *manyLinks)
	}
	for _, database := range []string{"SQLite", "PostgreSQL"} {
		b.Run(database, func(b *testing.B) {
			for b.Loop() {
				url := "sqlite:turnout.db"
				if database == "PostgreSQL" {
					url = servers.RunPostgres(b).URL()
				}
				f := servers.Client(b, servers.BuildRelease(b))
				api := servers.Addr(b)
				f.URL = "http://" + api
				server := servers.RunTurnout(
					b,
					f.Binary,
					"serve",
					"--api",
					api,
					"--db",
					url,
					onDemand,
					"--token",
					servers.Token,
					"--listen",
					servers.Addr(b),
					"--clicks",
					"none",
				)
				step := func(name, path string, write func(io.Writer)) {
					workload.PeakResident(server.PID())
					began := time.Now()
					postStream(b, f.URL+path, write)
					b.Logf("%s: %.0f s", name, time.Since(began).Seconds())
					f.Settle()
					b.ReportMetric(float64(workload.PeakResident(server.PID()))/1e6, name+"-MB")
				}
				fewPattern, fewByOwner := smallRequests(b, f)
				step("apply", "/v1/apply?owner=files&verbatim=true", apply)
				manyPattern, manyByOwner := smallRequests(b, f)
				b.ReportMetric(manyPattern.Seconds()/fewPattern.Seconds(), "pattern-many/few")
				b.ReportMetric(manyByOwner.Seconds()/fewByOwner.Seconds(), "owner-many/few")
				step("plan", "/v1/plan", plan)
				step("dry-run", "/v1/restore?dry_run=true&specs=true", restore)
				step("restore", "/v1/restore", restore)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
