package service

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

// namedPOPs is how many POPs a message names.
const namedPOPs = 5

// unsupported is a format of links, or a variable, that some live POPs lack.
type unsupported struct {
	// Either format or variable is set.
	format   int
	variable string
	pops     []string
	// users counts the links of a write that use it, from first on.
	first store.ID
	users int
}

// unsupportedBy returns what this origin accepts, and a live POP would answer with 503.
func unsupportedBy(processes []store.Process, compiler *rules.Compiler) []unsupported {
	var all []unsupported
	for format := 1; format <= rules.Format; format++ {
		all = append(all, unsupported{format: format})
	}
	for _, variable := range compiler.Variables() {
		all = append(all, unsupported{variable: variable.Name})
	}
	popsByReport := map[string][]string{}
	for _, p := range processes {
		if p.Reachable() {
			popsByReport[p.Abilities] = append(popsByReport[p.Abilities], cmp.Or(p.POP, p.ID))
		}
	}
	for report, pops := range popsByReport {
		abilities := origin.ParseAbilities(report)
		for i, u := range all {
			if abilities.Format < u.format || u.variable != "" && !slices.Contains(abilities.Variables, u.variable) {
				all[i].pops = append(u.pops, pops...)
			}
		}
	}
	return slices.DeleteFunc(all, func(u unsupported) bool { return u.pops == nil })
}

func (u *unsupported) usedBy(compiler *rules.Compiler, spec *rules.Spec, link *rules.Link) bool {
	if u.variable != "" {
		return compiler.Reads(link, u.variable)
	}
	return spec.Format() == u.format
}

func (u *unsupported) addUser(user store.ID) {
	u.first = cmp.Or(u.first, user)
	u.users++
}

func (u *unsupported) message() string {
	what := "the variable " + u.variable
	if u.variable == "" {
		what = fmt.Sprintf("format %d of links", u.format)
	}
	pops := slices.Compact(slices.Sorted(slices.Values(u.pops)))
	message := fmt.Sprintf("it uses %s, which is missing at the %s %s", what,
		english.PluralWord(len(pops), "POP", "POPs"), strings.Join(pops[:min(len(pops), namedPOPs)], ", "))
	if len(pops) > namedPOPs {
		message += fmt.Sprintf(" and %d more", len(pops)-namedPOPs)
	}
	if u.users > 1 {
		message += fmt.Sprintf(" (%d links use it)", u.users)
	}
	return message
}

// checkSupport refuses links of a format that a live POP cannot read. It only warns of a
// variable, since a POP reports those that it had when it started.
func (w *write) checkSupport() error {
	var refused problems
	for _, u := range w.unsupported {
		switch {
		case u.users == 0:
		case u.variable != "" || w.Force:
			w.warnings.addFor(u.first, u.message())
		default:
			refused.addFor(u.first, u.message()+"; upgrade there first, or use force to store it all the same")
		}
	}
	return refused.refuse(api.Conflict)
}
