//go:build unix

package ops

import (
	"crypto/tls"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

type alert struct{ Alert, Expr string }

func alerts(t *testing.T) []alert {
	t.Helper()
	return decode[struct{ Groups []struct{ Rules []alert } }](t, shipped(t, "alerts.yaml")).Groups[0].Rules
}

func TestAlertsPassTheirUnitTests(t *testing.T) {
	t.Parallel()
	run(t, servers.Need(t, "promtool", "prometheus"), "test", "rules", deploy+"alerts.test.yaml")
}

func TestEachAlertIsTestedAndDocumented(t *testing.T) {
	t.Parallel()
	tests := shipped(t, "alerts.test.yaml")
	page, err := os.ReadFile("../../../docs/deploy.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range alerts(t) {
		if !strings.Contains(tests, "- alertname: "+a.Alert+"\n") || !strings.Contains(tests, "{alertname: "+a.Alert+",") {
			t.Errorf("%s needs a test in which it fires, and one in which it does not", a.Alert)
		}
		if !strings.Contains(string(page), "`"+a.Alert+"`") {
			t.Errorf("docs/deploy.md does not say what to do about %s", a.Alert)
		}
	}
}

// watched is Prometheus, set up by the shipped files, scraping a POP of each kind and an ingester.
type watched struct {
	*servers.Prometheus
	files, cached *servers.POP
}

func TestPrometheusWatchesRealPOPs(t *testing.T) {
	t.Parallel()
	redis := servers.RunRedis(t)
	fleet := servers.RunFleet(t, servers.BuildTurnout(t), redis.URL())
	fleet.Apply([]byte(docsLink))
	links := servers.WriteLinks(t, []byte(docsLink))
	kafka := servers.RunKafka(t)
	ingester := servers.RunTurnout(t, servers.BuildTurnout(t), "ingest", "--kafka", kafka.URL(), "--clickhouse",
		servers.RunClickHouse(t).URL)
	certificate := servers.NewCertificate(t, "go.test")
	secure := servers.Addr(t)
	w := watched{
		files: serve(t, servers.Addr(t), "links: {}", links,
			"--https", servers.Addr(t), "--tls-cert", certificate.CertFile, "--tls-key", certificate.KeyFile),
		cached: fleet.RunPOP("--clicks", "file:clicks.jsonl", "--clicks", kafka.URL(),
			"--https", secure, "--https-domain", "go.test", "--acme-directory", "https://"+servers.Addr(t)),
	}
	if _, err := tls.Dial("tcp", secure, &tls.Config{ServerName: "go.test"}); err == nil {
		t.Fatal("an order worked without an issuer")
	}
	rules, err := filepath.Abs(deploy + "alerts.yaml")
	if err != nil {
		t.Fatal(err)
	}
	w.Prometheus = servers.RunPrometheus(t, shipped(t, "prometheus.yaml", "10s", "1s", "alerts.yaml", rules,
		`"127.0.0.1:8081"`, fmt.Sprintf("%q, %q, %q", w.files.Admin, w.cached.Admin, ingester.Admin)))

	w.checkDashboard(t)
	// A selector that matches nothing would keep its alert silent for ever.
	selector := regexp.MustCompile(`\b(turnout_\w+|process_\w+|up)\b(\{[^}]*\})?`)
	for _, a := range alerts(t) {
		for _, series := range selector.FindAllString(a.Expr, -1) {
			w.await(t, series)
		}
	}

	redis.Kill()
	fleet.Origin.Kill()
	write(t, filepath.Join(links, "broken.yaml"), "links: {broken: {too: nowhere}}")
	for name, pop := range map[string]*servers.POP{"PubSubLost": w.cached, "RevisionLag": w.cached, "ReloadFailed": w.files} {
		w.await(t, fmt.Sprintf(`ALERTS{alertname="Turnout%s", region="local", instance=%q}`, name, pop.Admin))
	}
}

// await keeps requests coming until the query gives a number, and returns that series' labels.
func (w watched) await(t *testing.T, query string) (labels map[string]string) {
	t.Helper()
	servers.Eventually(t, "data for "+query, func() bool {
		servers.Get(w.files.URL + "/docs")
		servers.Get(w.cached.URL + "/docs")
		return slices.ContainsFunc(w.Query(query), func(s servers.Sample) bool {
			labels = s.Labels
			return !math.IsNaN(s.Value) && !math.IsInf(s.Value, 0)
		})
	})
	return labels
}

type dashboard struct {
	Templating struct {
		List []struct{ Name, Type, Query string }
	}
	Panels []struct {
		Title, Type string
		Targets     []struct {
			Expr   string
			Legend string `yaml:"legendFormat"`
		}
	}
}

func (w watched) checkDashboard(t *testing.T) {
	board := decode[dashboard](t, shipped(t, "dashboard.json"))
	w.await(t, "count(count by (instance) (turnout_responses_total)) == 2")

	// Each variable gets all of its values, as with Grafana's "All".
	variables := []string{"$__rate_interval", "1m"}
	expand := func(query string) string { return strings.NewReplacer(variables...).Replace(query) }
	for _, variable := range board.Templating.List {
		if variable.Type != "query" {
			continue
		}
		parts := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(variable.Query)
		if parts == nil {
			t.Fatalf("$%s: cannot run %s", variable.Name, variable.Query)
		}
		var values []string
		for _, sample := range w.Query(fmt.Sprintf("group by (%s) (%s)", parts[2], expand(parts[1]))) {
			values = append(values, sample.Labels[parts[2]])
		}
		if len(values) == 0 || slices.Contains(values, "") {
			t.Fatalf("$%s has the values %q", variable.Name, values)
		}
		variables = append(variables, "$"+variable.Name, strings.Join(values, "|"))
	}

	if len(board.Panels) == 0 {
		t.Fatal("the dashboard has no panels")
	}
	legendLabel := regexp.MustCompile(`\{\{(\w+)\}\}`)
	for _, panel := range board.Panels {
		if len(panel.Targets) == 0 && panel.Type != "row" {
			t.Errorf("%s has no query", panel.Title)
		}
		for _, target := range panel.Targets {
			labels := w.await(t, expand(target.Expr))
			for _, label := range legendLabel.FindAllStringSubmatch(target.Legend, -1) {
				if labels[label[1]] == "" {
					t.Errorf("%s: the legend has %s, but the series is %v", panel.Title, label[0], labels)
				}
			}
		}
	}
}
