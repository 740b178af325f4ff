//go:build unix

package promises

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

var (
	pattern   = regexp.MustCompile(`"((?:GET|HEAD|POST|PUT|PATCH|DELETE) /[^"\s%?]*)"`)
	procedure = regexp.MustCompile(`\brpc (\w+)\(`)
	wildcard  = regexp.MustCompile(`\{[\w.]+\}`)
)

// routes returns lines such as "route origin GET /v1/links" and "route ingest-admin GET /healthz".
// A server cannot be asked for its routes, so each port is tried with every route that is listed or in the source.
func routes(t *testing.T, r running, listed []string) (lines []string) {
	candidates := routesInSource(t)
	for _, line := range listed {
		if words := strings.SplitN(line, " ", 3); words[0] == "route" {
			candidates = append(candidates, words[2])
		}
	}
	ports := map[string]string{"origin": r.originURL}
	for server, addr := range r.admin {
		ports[server+"-admin"] = "http://" + addr
	}
	for port, url := range ports {
		if answers(t, url, "GET /v1/no-such-route") {
			t.Fatalf("%s seems to have every route; teach answers how it refuses one", port)
		}
		for _, route := range sorted(candidates) {
			if answers(t, url, route) {
				lines = append(lines, "route "+port+" "+route)
			}
		}
	}
	return lines
}

// routesInSource finds the patterns of http.ServeMux, and the origin's gRPC procedures.
func routesInSource(t *testing.T) (found []string) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	files, err := servers.Sources()
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if strings.HasSuffix(file, ".go") {
			for _, match := range pattern.FindAllStringSubmatch(read(file), -1) {
				found = append(found, match[1])
			}
		}
	}
	for _, match := range procedure.FindAllStringSubmatch(read("../../../origin/internal/pb/origin.proto"), -1) {
		found = append(found, "POST /turnout.v1.Origin/"+match[1])
	}
	return found
}

// answers reports whether a port has a route. It sends no token, so the origin changes nothing.
func answers(t *testing.T, url, route string) bool {
	method, path, _ := strings.Cut(route, " ")
	path = strings.TrimSuffix(wildcard.ReplaceAllString(path, "x"), "{$}")
	response := servers.Do(method, url+path+"?seconds=1", "") // a profile would take 30
	switch response.Status {
	case 0:
		t.Fatalf("%s: %s", route, response.Body)
	case http.StatusMethodNotAllowed:
		return false
	case http.StatusNotFound:
		// A route may answer 404 too, but not in the words of the router or of pprof's index.
		return response.Body != "404 page not found\n" && response.Body != "Unknown profile\n"
	}
	return true
}
