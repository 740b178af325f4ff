//go:build unix

package servers

import (
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Turnout is a running turnout server: serve, origin or ingest.
type Turnout struct {
	*Process
	Admin string
}

// RunTurnout runs a server command with an admin port, and waits until it is ready.
func RunTurnout(t testing.TB, binary string, args ...string) *Turnout {
	t.Helper()
	admin, folder := Addr(t), t.TempDir()
	args = append(slices.Clip(args), "--admin", admin)
	command := func() *exec.Cmd {
		cmd := exec.Command(binary, args...) //nolint:gosec,noctx // Run ends it
		cmd.Dir = folder
		return cmd
	}
	return &Turnout{Run(t, command, func() bool { return Get("http://"+admin+"/readyz").Status == http.StatusOK }), admin}
}

// Response is an answer, read whole. Status is 0 if there was none.
type Response struct {
	Status   int
	Location string
	Header   http.Header
	Body     string
}

var client = &http.Client{
	Timeout:       20 * time.Second,
	Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Get is Do for a GET.
func Get(url string, headers ...string) Response { return Do(http.MethodGet, url, "", headers...) }

// Do sends a request with headers written "Name: value", and follows no redirect.
func Do(method, url, body string, headers ...string) Response {
	request, err := newRequest(method, url, body, headers)
	if err != nil {
		return Response{Body: err.Error()}
	}
	return readResponse(client.Do(request))
}

func newRequest(method, url, body string, headers []string) (*http.Request, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body)) //nolint:noctx // the client has a timeout
	if err != nil {
		return nil, err
	}
	request.Header["User-Agent"] = nil // Go's own would be taken for a bot
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value
		} else {
			request.Header.Add(name, value)
		}
	}
	return request, nil
}

func readResponse(response *http.Response, err error) Response {
	if err != nil {
		return Response{Body: err.Error()}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return Response{response.StatusCode, response.Header.Get("Location"), response.Header, string(text)}
}

// Metric sums the series on an admin port that have that name and these labels,
// written as in `sink="file"`.
func Metric(admin, name string, labels ...string) float64 {
	sum := 0.0
	for line := range strings.Lines(Get("http://" + admin + "/metrics").Body) {
		matches := strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"{")
		for _, label := range labels {
			matches = matches && strings.Contains(line, label)
		}
		if matches {
			value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			sum += value
		}
	}
	return sum
}
