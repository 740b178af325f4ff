//go:build unix

package promises

import (
	"crypto/tls"
	"regexp"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

const domain = "go.example.com"

// running is a server of each kind.
type running struct {
	originURL string
	// admin has the addresses of the admin ports, by the kind of server.
	admin map[string]string
}

// runServers starts each kind of server, with the flags and the traffic that make all its metrics appear.
func runServers(t *testing.T, binary string) running {
	links := []byte("domain: " + domain + "\nlinks: {docs: https://example.com/docs}")
	kafka := servers.RunKafka(t)
	ingest := servers.RunTurnout(t, binary, "ingest", "--kafka", kafka.URL(), "--clickhouse",
		servers.RunClickHouse(t).URL)
	secure := servers.Addr(t)
	files := servers.RunTurnout(t, binary, "serve", servers.WriteLinks(t, links), "--listen", servers.Addr(t),
		"--https", secure, "--acme-directory", "https://"+servers.Addr(t))
	if _, err := tls.Dial("tcp", secure, &tls.Config{ServerName: domain}); err == nil {
		t.Fatal("an order worked without an issuer")
	}
	own := servers.NewCertificate(t, domain)
	fleet := servers.RunFleet(t, binary, servers.RunRedis(t).URL())
	pop := fleet.RunPOP("--clicks", kafka.URL(), "--spool", t.TempDir(),
		"--https", servers.Addr(t), "--tls-cert", own.CertFile, "--tls-key", own.KeyFile)
	fleet.Apply(links)
	servers.Eventually(t, "a redirect",
		func() bool { return servers.Get(pop.URL+"/docs", "Host: "+domain).Location != "" })
	servers.Eventually(t, "its click to be stored",
		func() bool { return servers.Metric(ingest.Admin, "turnout_ingest_clicks_total") > 0 })
	return running{
		originURL: fleet.URL,
		admin: map[string]string{
			"serve-files":  files.Admin,
			"serve-origin": pop.Admin,
			"origin":       fleet.Origin.Admin,
			"ingest":       ingest.Admin,
		},
	}
}

var (
	metricType  = regexp.MustCompile(`^# TYPE (turnout_\w+) (\w+)`)
	metricLabel = regexp.MustCompile(`[{,](\w+)="`)
)

// metrics returns lines such as "metric origin turnout_build_info gauge"
// and "label origin turnout_build_info version".
func metrics(r running) (lines []string) {
	for server, addr := range r.admin {
		name := ""
		for line := range strings.Lines(servers.Get("http://" + addr + "/metrics").Body) {
			if match := metricType.FindStringSubmatch(line); match != nil {
				name = match[1]
				lines = append(lines, "metric "+server+" "+name+" "+match[2])
			} else if strings.HasPrefix(line, "turnout_") {
				for _, label := range metricLabel.FindAllStringSubmatch(line, -1) {
					lines = append(lines, "label "+server+" "+name+" "+label[1])
				}
			}
		}
	}
	return lines
}
