package rules

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/turnout-edge/turnout/rules/plan"
)

const (
	statusOK          = 200
	statusFound       = 302
	statusNotFound    = 404
	statusGone        = 410
	statusUnavailable = 503
)

var (
	redirectStatuses = []int{301, 302, 303, 307, 308}
	refusalStatuses  = []int{403, 404, 410, 451}
	reservedNames    = []string{plan.DefaultName, plan.PendingName, plan.ExpiredName}
)

// outcomes compiles the default outcome and the rules.
func (k *compilation) outcomes() {
	spec := k.spec
	k.plan.Default = k.defaultOutcome()
	rules := top("rules")
	if len(spec.Rules) > maxRules {
		k.problems.addKey(rules, "a link has at most 1,000 rules; this one has more")
		return
	}
	all := append(slices.Clip(spec.Rules), k.storeRules()...)
	names := make(map[string]bool, len(all))
	k.plan.Rules = make([]plan.Outcome, 0, len(all))
	for i := range all {
		at := rules.item(i)
		if i >= len(spec.Rules) {
			at = top("app")
		}
		rule := k.rule(&at, &all[i], i)
		rule.DropsQuery = i >= len(spec.Rules)
		if names[rule.Name] {
			k.problems.add(at.key("name"), "another rule of this link is named %q", rule.Name)
		}
		names[rule.Name] = true
		if !all[i].Disabled {
			k.plan.Rules = append(k.plan.Rules, rule)
		}
	}
}

// redirectStatus returns the status of the link's redirects, unless a rule has its own.
func (k *compilation) redirectStatus() int {
	if slices.Contains(redirectStatuses, k.spec.Status) {
		return k.spec.Status
	}
	return statusFound
}

func (k *compilation) defaultOutcome() plan.Outcome {
	spec := k.spec
	written := Rule{To: spec.To, Split: spec.Split, Open: spec.Open, Body: spec.Body}
	switch {
	case spec.Status == 0 || slices.Contains(redirectStatuses, spec.Status):
	case spec.Body != nil:
		written.Status = spec.Status
	default:
		k.problems.add(
			top("status"),
			"a link's status is 301, 302, 303, 307 or 308, not %d; "+
				"to refuse visitors, give a rule a lone status, or the link a body",
			spec.Status,
		)
	}
	outcome := k.answer(&field{}, &written)
	outcome.Name = plan.DefaultName
	return outcome
}

func (k *compilation) rule(at *field, rule *Rule, index int) plan.Outcome {
	slots := k.plan.Slots
	if slices.Contains(reservedNames, rule.Name) {
		k.problems.add(at.key("name"), "the name %q is reserved; choose another", rule.Name)
	}
	when := k.condition(at, &rule.When)
	outcome := k.answer(at, rule)
	if outcome.Status == 0 && rule.Open == "" && rule.Body == nil {
		k.problems.add(*at, "this rule needs to, split, body, or a status that refuses: 403, 404, 410 or 451")
	}
	outcome.When = when
	outcome.Index = index
	outcome.Name = rule.Name
	if outcome.Name == "" {
		outcome.Name = "rule-" + strconv.Itoa(index+1)
	}
	outcome.DropsRest = rule.ForwardPath != nil && !*rule.ForwardPath
	if rule.Disabled {
		k.plan.Slots = slots
	}
	return outcome
}

// answer compiles what a rule, or the link itself, answers with. The Status is 0
// if nothing is written.
func (k *compilation) answer(at *field, written *Rule) plan.Outcome {
	outcome := plan.Outcome{Status: written.Status, Choices: k.choices(at, written.To, written.Split)}
	redirects := outcome.Choices != nil
	refuses := slices.Contains(refusalStatuses, written.Status)
	if written.ContentType != "" && written.Body == nil {
		k.problems.addKey(at.key("content_type"), "content_type has no effect without body")
	}
	switch status := at.key("status"); {
	case written.Open != "" && !redirects:
		k.problems.addKey(at.key("open"), "open needs to beside it, for visitors who do not have the app")
	case written.Body != nil && redirects:
		k.problems.addKey(at.key("body"), "use body or a destination, not both")
	case written.Body != nil:
		outcome.Body = k.body(at, written)
		outcome.Status = cmp.Or(written.Status, statusOK)
		if outcome.Status != statusOK && !refuses {
			k.problems.add(status, "a body has status 200, 403, 404, 410 or 451, not %d", written.Status)
		}
	case written.Open != "":
		outcome.Open = k.open(at.key("open"), written.Open)
		outcome.Status = cmp.Or(written.Status, statusOK)
		if outcome.Status != statusOK {
			k.problems.add(status, "open answers with a page, whose status is 200; leave status out")
		}
	case written.Status == 0 && redirects:
		outcome.Status = k.redirectStatus()
	case redirects && !slices.Contains(redirectStatuses, written.Status):
		k.problems.add(status, "a rule with a destination has status 301, 302, 303, 307 or 308, not %d", written.Status)
	case !redirects && !refuses && written.Status != 0:
		k.problems.add(status, "a rule without a destination has status 403, 404, 410 or 451, not %d", written.Status)
	}
	return outcome
}

func (k *compilation) choices(at *field, to string, split []Variant) []plan.Choice {
	switch {
	case to != "" && len(split) > 0:
		k.problems.addKey(at.key("split"), "use to or split, not both")
		fallthrough
	case to != "":
		return []plan.Choice{{Destination: k.destination(at.key("to"), to)}}
	case len(split) > 0:
		list := at.key("split")
		return k.variants(&list, split)
	}
	return nil
}
