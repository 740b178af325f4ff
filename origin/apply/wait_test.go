package apply

import (
	"testing"

	"github.com/turnout-edge/turnout/origin/api"
)

func TestWhichProcessesAreWaitedFor(t *testing.T) {
	w := &Waiter{wasLive: map[string]bool{"live": true, "twin": true, "dead": false}}
	process := func(id string, state api.State, revision int64) api.Process {
		return api.Process{POP: "fra", Process: id, State: state, Revision: revision}
	}
	cutOff := process("live", api.Unreachable, 1)
	for name, c := range map[string]struct {
		processes        []api.Process
		awaited, serving int
	}{
		"behind":                    {[]api.Process{process("new", api.Behind, 1)}, 1, 0},
		"cut off since":             {[]api.Process{cutOff}, 1, 0},
		"cut off beside its twin":   {[]api.Process{cutOff, process("twin", api.Current, 2)}, 1, 1},
		"crashed and started again": {[]api.Process{cutOff, process("new", api.Current, 2)}, 0, 1},
		"silent, with the change":   {[]api.Process{process("live", api.Unreachable, 2)}, 0, 0},
		"silent before":             {[]api.Process{process("dead", api.Unreachable, 1)}, 0, 0},
		"two of one POP":            {[]api.Process{process("live", api.Current, 2), process("twin", api.Current, 2)}, 0, 1},
	} {
		got := w.progressOf(api.Status{Revision: 2, POPs: c.processes})
		if len(got.awaited) != c.awaited || len(got.serving) != c.serving {
			t.Errorf("%s: got %+v, want %d awaited and %d serving", name, got, c.awaited, c.serving)
		}
	}
}
