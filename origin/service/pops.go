package service

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/stored"
)

// namedPOPs is how many POPs a message names.
const namedPOPs = 5

// gap is something that live POPs lack, and the links of a write that use it.
type gap struct {
	stored.Need
	pops  string
	first store.ID
	users int
}

func (g *gap) add(user store.ID) {
	g.first = cmp.Or(g.first, user)
	g.users++
}

func gapsOf(needs []stored.Need, processes []store.Process) (gaps []gap) {
	fleet := byAbilities(processes)
	for _, need := range needs {
		pops := lacking(fleet, need.Ability)
		// POPs that lack the key card lack card.title too, which is not worth a second message.
		if pops != "" && (need.Within == "" || lacking(fleet, need.Within) != pops) {
			gaps = append(gaps, gap{Need: need, pops: pops})
		}
	}
	return gaps
}

// checkGaps refuses links that a live POP could not read, and would answer with 503.
// It only warns of a variable, since the first release does not report those of its plugins.
func (w *write) checkGaps() error {
	var refused problems
	for _, gap := range w.gaps {
		if gap.users == 0 {
			continue
		}
		message := fmt.Sprintf("it uses %s, which is missing at %s", gap.Name, gap.pops)
		if gap.users > 1 {
			message += fmt.Sprintf(" (%d links use it)", gap.users)
		}
		if gap.Variable || w.force {
			w.warnings.addFor(gap.first, message)
		} else {
			refused.addFor(gap.first, message+"; upgrade there first, or use force to store it all the same")
		}
	}
	return refused.refuse(http.StatusConflict)
}

// alike is the live POPs that report the same abilities.
type alike struct{ abilities, pops []string }

func byAbilities(processes []store.Process) map[string]*alike {
	fleet := map[string]*alike{}
	for _, p := range processes {
		if !p.Reachable() {
			continue
		}
		if fleet[p.Abilities] == nil {
			fleet[p.Abilities] = &alike{abilities: strings.Fields(cmp.Or(p.Abilities, stored.FirstRelease))}
		}
		fleet[p.Abilities].pops = append(fleet[p.Abilities].pops, cmp.Or(p.POP, p.ID))
	}
	return fleet
}

// lacking names the POPs that lack an ability. It is "" if none does.
func lacking(fleet map[string]*alike, ability string) string {
	var pops []string
	for _, group := range fleet {
		if !slices.Contains(group.abilities, ability) {
			pops = append(pops, group.pops...)
		}
	}
	slices.Sort(pops)
	switch pops = slices.Compact(pops); {
	case len(pops) == 0:
		return ""
	case len(pops) == 1:
		return "the POP " + pops[0]
	case len(pops) > namedPOPs:
		return fmt.Sprintf("the POPs %s and %d more", strings.Join(pops[:namedPOPs], ", "), len(pops)-namedPOPs)
	}
	return "the POPs " + strings.Join(pops, ", ")
}
