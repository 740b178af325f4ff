package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/visitor/country"
)

var eu27 = condition.NewList(country.EU27())

func (k *compilation) list(name string) *condition.List {
	if list := k.spec.Lists[name]; list != nil {
		return list.list
	}
	if name == "eu27" {
		return eu27
	}
	return nil
}

func (k *compilation) useList(name string) {
	if k.spec.Lists[name] != nil && !slices.Contains(k.usedLists, name) {
		k.usedLists = append(k.usedLists, name)
	}
}

func (k *compilation) listNames() []string {
	return append(slices.Sorted(maps.Keys(k.spec.Lists)), "eu27")
}

// condition compiles a rule's "when". The map form is first written as an
// expression, so that both forms go through one checker.
func (k *compilation) condition(rule *field, when *When) *condition.Condition {
	at, before := rule.key("when"), len(k.problems)
	switch size := when.size(); {
	case size == 0:
		k.problems.add(at, "this rule needs a condition under when; for everyone else, use the link's own to")
		return nil
	case size > maxCondition:
		k.problems.add(at, "a condition is at most 8 KiB; move long lists to lists")
		return nil
	}
	source := k.lowerOnce(&at, when)
	if len(k.problems) > before {
		return nil
	}
	cond, fresh, faults := k.conditions.Compile(source, k.scope)
	for _, fault := range faults {
		problem := Problem{Field: at.String(), Message: fault.Message}
		if when.Expr != "" {
			problem.From, problem.To = fault.From, fault.To
		}
		k.problems = append(k.problems, problem)
	}
	if faults != nil {
		return nil
	}
	if fresh {
		k.size += cond.Size
	}
	for name := range cond.Lists {
		k.useList(name)
	}
	k.plan.Slots |= cond.Slots
	return cond
}

func (w *When) size() int {
	size := len(w.Expr)
	for key, values := range w.Terms {
		size += len(key) + 1
		for _, value := range values {
			size += len(value) + 1
		}
	}
	if w.Not != nil {
		size += len("not") + w.Not.size()
	}
	return size
}

func (k *compilation) lower(at *field, when *When) string {
	if when.Expr != "" {
		return when.Expr
	}
	// The order is fixed, so that the order of keys never matters. Time comes
	// last, so that a test needs to pin it only if the rest matches.
	keys := slices.AppendSeq(make([]string, 0, 4), maps.Keys(when.Terms))
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(cmp.Compare(k.rank(a), k.rank(b)), cmp.Compare(a, b)) })
	terms := make([]string, 0, len(keys)+1)
	for _, key := range keys {
		terms = append(terms, k.term(at.key(key), key, when.Terms[key]))
	}
	if when.Not != nil {
		not := at.key("not")
		if when.Not.size() == 0 {
			k.problems.add(not, "not needs a condition")
		} else if when.Not.Expr != "" {
			// Checked alone, so that its brackets cannot pair with those put around it.
			_, _, faults := k.conditions.Compile(when.Not.Expr, k.scope)
			for _, fault := range faults {
				k.problems = append(k.problems,
					Problem{Field: not.String(), Message: fault.Message, From: fault.From, To: fault.To})
			}
		}
		timed := slices.IndexFunc(keys, func(key string) bool { return k.rank(key) == rankTime })
		if timed < 0 {
			timed = len(terms)
		}
		terms = slices.Insert(terms, timed, "!("+k.lower(&not, when.Not)+"\n)")
	}
	k.checkWindow(at, when)
	return strings.Join(terms, " && ")
}

const rankTime = 3 * condition.MaxVariables

func (k *compilation) rank(key string) int {
	switch v := k.byName[key]; {
	case key == "from" || key == "until":
		return rankTime
	case v == nil:
		return 2 * condition.MaxVariables
	case v.Slot >= coreSlots:
		return v.Slot
	case v.Slot >= slotNow:
		return rankTime
	default:
		return condition.MaxVariables + v.Slot
	}
}

// cutPart splits a key such as "query.id".
func cutPart(key string) (part condition.Part, name string, ok bool) {
	prefix, name, _ := strings.Cut(key, ".")
	part = condition.Part(prefix)
	return part, name, name != "" && (part == condition.Query || part == condition.Header || part == condition.Cookie)
}
