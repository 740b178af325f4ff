//go:build linux

package bench

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"github.com/oschwald/maxminddb-golang/v2"
	"github.com/valyala/fasthttp"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
)

// The servers' names.
const (
	floor      = "bare fasthttp"
	nginx      = "nginx"
	haproxy    = "HAProxy"
	caddy      = "Caddy"
	fromFile   = "Turnout, file"
	fromOrigin = "Turnout, POP"

	// currentNginx has a post-quantum key exchange, and nginxHTTP3 has HTTP/3 too. Neither has the geoip2 module.
	currentNginx = "nginx, current"
	nginxHTTP3   = "nginx with HTTP/3"

	standardSockets = "Turnout, standard sockets"
)

// TestMain turns the test binary into the floor: a server that does no work.
func TestMain(m *testing.M) {
	if addr := os.Getenv("COMPARE_FLOOR"); addr != "" {
		log.Fatal(fasthttp.ListenAndServe(addr, func(ctx *fasthttp.RequestCtx) {
			ctx.SetStatusCode(302)
			ctx.Response.Header.Set("Location", "https://www.example.com/products/12345678")
		}))
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scenario is the links that every server is given.
type scenario struct {
	// Rules means six rules a link, and a record of each click.
	Rules    bool
	Links    int
	Database string
	Networks map[string][]netip.Prefix
	// Certificate, unless nil, gives each server an HTTPS port too.
	Certificate *servers.Certificate

	binary string
	cores  cores
}

func newScenario(t testing.TB, binary string, rules bool, links int) *scenario {
	w := &scenario{Rules: rules, Links: links, Networks: map[string][]netip.Prefix{}, binary: binary, cores: twoCores(t)}
	if !rules {
		return w
	}
	packed := must(os.Open("../../../rules/visitor/geo/dbip-country.mmdb.gz"))
	defer packed.Close()
	database := must(io.ReadAll(must(gzip.NewReader(packed))))
	w.Database = filepath.Join(t.TempDir(), "country.mmdb")
	if err := os.WriteFile(w.Database, database, 0o600); err != nil {
		t.Fatal(err)
	}
	for result := range must(maxminddb.OpenBytes(database)).NetworksWithin(netip.MustParsePrefix("0.0.0.0/0")) {
		var country string
		if err := result.DecodePath(&country, "country_code"); err != nil {
			t.Fatal(err)
		}
		w.Networks[country] = append(w.Networks[country], result.Prefix())
	}
	return w
}

func (w *scenario) String() string {
	if w.Rules {
		return "Six rules and clicks"
	}
	return "Plain links"
}

func (w *scenario) files() [][]byte {
	if w.Rules {
		return workload.Files(w.Links, workload.SixRules)
	}
	return workload.Files(w.Links, workload.Plain)
}

// server is one contender, running.
type server struct {
	*scenario
	*servers.Process
	name, admin          string
	Port, SecurePort     int
	Folder, Clicks, Bots string
	Branches             []string
}

var configs = template.Must(template.New("").Funcs(template.FuncMap{
	"slug": workload.Slug, "destination": workload.Destination, "words": strings.Fields,
}).ParseGlob("testdata/*"))

func (s *server) write(name string) string {
	file := must(os.Create(filepath.Join(s.Folder, name)))
	defer file.Close()
	buffered := bufio.NewWriter(file)
	must(0, configs.ExecuteTemplate(buffered, name, s))
	return must(file.Name(), buffered.Flush())
}

func (s *server) HasGeoModule() bool { return s.name == nginx }
func (s *server) HasHTTP3() bool     { return s.name == nginxHTTP3 }

func (s *server) url() string { return fmt.Sprint("http://127.0.0.1:", s.Port) }

func (w *scenario) startOtherBuild(t testing.TB) *server {
	other := *w
	other.binary = *otherBuild
	s := other.start(t, fromFile)
	s.name = "other"
	return s
}

func (w *scenario) start(t testing.TB, name string) *server {
	addr, folder := servers.Addr(t), t.TempDir()
	secure := servers.Addr(t)
	s := &server{
		scenario:   w,
		name:       name,
		admin:      servers.Addr(t),
		Port:       must(strconv.Atoi(servers.Port(addr))),
		SecurePort: must(strconv.Atoi(servers.Port(secure))),
		Folder:     folder,
		Clicks:     filepath.Join(folder, "clicks.jsonl"),
		Bots:       "[Bb]ot|[Cc]rawl|[Ss]pider|facebookexternalhit|WhatsApp|curl|python",
		Branches:   workload.Branches,
	}
	args := s.command(t, addr)
	env := append(os.Environ(), "HOME="+folder, "XDG_CONFIG_HOME="+folder, "XDG_DATA_HOME="+folder)
	if name == floor {
		env = append(env, "COMPARE_FLOOR="+addr)
	}
	s.Process = servers.Run(t, func() *exec.Cmd {
		cmd := exec.Command("taskset", append([]string{"-c", strconv.Itoa(w.cores.server)}, args...)...)
		cmd.Env = env
		return cmd
	}, func() bool { return servers.Accepts(addr) || servers.Accepts(secure) })
	return s
}

func (s *server) command(t testing.TB, addr string) []string {
	serve := []string{s.binary, "serve", "--listen", addr, "--admin", s.admin, "--clicks", "none"}
	if s.Rules {
		serve[len(serve)-1] = "file:" + s.Clicks
	}
	if s.Certificate != nil {
		serve = append(serve, "--https", fmt.Sprint("127.0.0.1:", s.SecurePort),
			"--tls-cert", s.Certificate.CertFile, "--tls-key", s.Certificate.KeyFile)
	}
	switch s.name {
	case nginx:
		return s.nginxCommand(servers.Need(t, "nginx", "nginx libnginx-mod-http-geoip2"))
	case currentNginx:
		return s.nginxCommand(*currentNginxProgram)
	case nginxHTTP3:
		return s.nginxCommand(*nginxHTTP3Program)
	case haproxy:
		for _, name := range []string{"links.map", "countries.map", "clients.map", "browsers.map"} {
			s.write(name)
		}
		return []string{servers.Need(t, "haproxy", "haproxy"), "-db", "-f", s.write("haproxy.cfg")}
	case caddy:
		return []string{servers.Need(t, "caddy", "caddy"), "run", "--config", s.write("Caddyfile")}
	case standardSockets:
		return append(serve, "--standard-sockets", servers.WriteLinks(t, s.files()...))
	case fromFile:
		return append(serve, servers.WriteLinks(t, s.files()...))
	case fromOrigin:
		redis := servers.RunRedis(t).URL()
		fleet := servers.RunFleet(t, s.binary, redis, "autovacuum=off")
		fleet.Apply(s.files()...)
		// The rounds are bursts. With the default TTL each would find most of the
		// cache expired, which steady traffic never does.
		return append(serve, "--origin", fleet.URL, "--token", servers.POPToken, "--redis", redis, "--l1-ttl", "1h",
			"--certs", s.Folder)
	default:
		return []string{os.Args[0]}
	}
}

func (s *server) nginxCommand(program string) []string {
	return []string{program, "-e", "stderr", "-c", s.write("nginx.conf")}
}
