package service

import (
	"errors"
	"fmt"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

// listedProblems bounds the size of a refusal, and of a reply's warnings.
const listedProblems = 100

// problems counts faults, and keeps the first few.
type problems struct {
	listed []api.Problem
	count  int
}

func (p *problems) add(found ...api.Problem) {
	room := listedProblems - len(p.listed)
	p.listed = append(p.listed, found[:min(len(found), room)]...)
	p.count += len(found)
}

func (p *problems) addFor(id store.ID, message string) {
	p.add(api.Problem{Link: api.ID(id), Message: message})
}

// refuse returns nil if there are none.
func (p *problems) refuse(status int) error {
	if p.count == 0 {
		return nil
	}
	refused := api.Refusal(status, "%s", p.listed[0])
	if p.count > 1 {
		refused.Message += fmt.Sprintf(" (and %d more)", p.count-1)
	}
	refused.Problems = p.listed
	return refused
}

func refuseProblems(status int, found ...api.Problem) error {
	var all problems
	all.add(found...)
	return all.refuse(status)
}

func problemsOf(id api.ID, err error) (found []api.Problem) {
	faults, ok := errors.AsType[rules.Problems](err)
	if !ok {
		faults = rules.Problems{{Message: err.Error()}}
	}
	for _, fault := range faults {
		found = append(found, api.Problem{Link: id, Field: fault.Field, Message: fault.Message})
	}
	return found
}
