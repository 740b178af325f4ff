//go:build unix && !race

package runtime

import (
	"testing"

	"github.com/valyala/fasthttp"
)

func TestTheHostHeaderAllocatesNothing(t *testing.T) {
	s := &Server{host: &Host{Options: Options{HostHeader: "x-forwarded-host"}}}
	var ctx fasthttp.RequestCtx
	ctx.Request.Header.Set(forwardedHost, "other.example, go.example.com")
	x := &exchange{arrival: arrival{headers: fastHeaders{&ctx.Request.Header}}}
	var host string
	if n := testing.AllocsPerRun(100, func() { host = s.proxiedHost(x) }); n != 0 || host != "go.example.com" {
		t.Errorf("got %q with %v allocations", host, n)
	}
}
