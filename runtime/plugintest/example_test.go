package plugintest_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/plugintest"
)

// noPrefetch keeps a browser's guesses from counting as clicks.
type noPrefetch struct{}

func (noPrefetch) Check(v *runtime.Visit) *runtime.Answer {
	if v.Request.Header("Sec-Purpose") == "" {
		return nil
	}
	return &runtime.Answer{Status: http.StatusForbidden}
}

func Example() {
	server, err := plugintest.Start("links: {docs: https://example.com/docs}", runtime.Options{},
		runtime.Plugin{Name: "no-prefetch", Gate: noPrefetch{}})
	if err != nil {
		log.Fatal(err)
	}

	request := httptest.NewRequest(http.MethodGet, "/docs", nil)
	request.RemoteAddr = "203.0.113.7:1234"
	fmt.Println(server.Do(request).Header().Get("Location"))

	request.Header.Set("Sec-Purpose", "prefetch")
	fmt.Println(server.Do(request).Code)

	clicks, err := server.Stop()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(clicks), clicks[0].Slug, clicks[0].IP)
	// Output:
	// https://example.com/docs
	// 403
	// 1 docs 203.0.113.0
}
