package client_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/client"
)

func TestABusyOriginIsNotTakenForASilentOne(t *testing.T) {
	const probes = 6 // more than fit into the silence
	probed := make(chan struct{}, 100)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/status", func(http.ResponseWriter, *http.Request) { probed <- struct{}{} })
	routes.HandleFunc("POST /v1/plan", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for range probes {
			select {
			case <-probed:
			case <-r.Context().Done():
				return
			}
		}
		fmt.Fprint(w, `{"revision": 7}`)
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	origin, err := client.New(client.Config{URL: server.URL, Token: "t", Silence: 4 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	defer origin.Close()
	if plan, err := origin.Plan(t.Context(), api.PlanRequest{}); plan.Revision != 7 || err != nil {
		t.Errorf("got %+v and %v", plan, err)
	}
}
