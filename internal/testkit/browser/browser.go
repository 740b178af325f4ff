//go:build unix

// Package browser starts headless Chromium for tests.
package browser

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

// NewTab returns the chromedp context of a page that closes when the test ends.
func NewTab(t testing.TB, more ...chromedp.ExecAllocatorOption) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(servers.Need(t, "chromium", "chromium")),
		chromedp.WSURLReadTimeout(2*time.Minute))
	for _, flag := range []string{"disable-gpu", "disable-quic", "disable-component-update"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, quit := chromedp.NewExecAllocator(ctx, append(options, more...)...)
	t.Cleanup(quit)
	ctx, leave := chromedp.NewContext(ctx)
	t.Cleanup(leave)
	return ctx
}
