//go:build unix

package tlsfile_test

import (
	"log/slog"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/turnout-edge/turnout/internal/base/tlsfile"
	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func TestACutChainNeverGoesLive(t *testing.T) {
	own := servers.NewCertificate(t)
	leaf, _ := os.ReadFile(own.CertFile)
	intermediate, _ := os.ReadFile(servers.NewCertificate(t).CertFile)
	chain := slices.Concat(leaf, intermediate)
	synctest.Test(t, func(t *testing.T) {
		write := func(length int) {
			if err := os.WriteFile(own.CertFile, chain[:length], 0o600); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Minute)
		}
		log := slog.New(slog.DiscardHandler)
		write(len(chain))
		pair, err := tlsfile.Watch(t.Context(), own.CertFile, own.KeyFile, log)
		if err != nil {
			t.Fatal(err)
		}
		for _, kept := range []int{len(intermediate) - 5, 200, 7, 0} {
			write(len(leaf) + kept)
			if got := len(pair.Current().Certificate); got != 2 {
				t.Errorf("with %d bytes of the intermediate, the chain has %d certificates", kept, got)
			}
			if _, err := tlsfile.Watch(t.Context(), own.CertFile, own.KeyFile, log); (err == nil) != (kept == 0) {
				t.Errorf("with %d bytes of the intermediate, a start gives %v", kept, err)
			}
		}
		pair.Confirm()
		time.Sleep(time.Second)
		if len(pair.Current().Certificate) != 1 {
			t.Error("a shorter chain that was confirmed is not used")
		}
	})
}
