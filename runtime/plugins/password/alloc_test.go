//go:build !race

package password

import "testing"

func TestLinkWithoutPasswordAllocatesNothing(t *testing.T) {
	g, visit := started(t, "aliases: [c]")
	if n := testing.AllocsPerRun(1000, func() { g.Check(visit) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
