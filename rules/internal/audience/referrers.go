package audience

import (
	"slices"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// referrerValues is the domain of referrer: a host, or the package name of an Android app.
type referrerValues struct{ textValues }

// fromApp is the detail of a sample that is a package name.
const fromApp = "app"

// samples adds apps to the hosts. For an app, in_domain asks whether its name is the domain, is the
// domain backwards, or starts with that. So apps are sampled as text with those tests.
func (r referrerValues) samples(s *Space, d *dimension) []sample {
	all := r.textValues.samples(s, d)
	names, starts := &condition.Set{}, &condition.Set{}
	var tests []*atom
	for _, a := range d.atoms {
		if a.Op != condition.InDomain {
			tests = append(tests, a)
			continue
		}
		for _, domain := range a.Set.Values {
			backwards := visitor.ReverseLabels(domain.Text)
			names.Values = append(names.Values, domain, condition.Value{Text: backwards})
			starts.Values = append(starts.Values, condition.Value{Text: backwards + "."})
		}
	}
	if len(names.Values) == 0 {
		return all
	}
	for _, name := range visitor.IrregularApps() {
		names.Values = append(names.Values, condition.Value{Text: name})
	}
	tests = append(tests,
		&atom{Node: &condition.Node{Op: condition.OneOf, Set: names}},
		&atom{Node: &condition.Node{Op: condition.HasPrefix, Set: starts}})

	// A constant stands only for itself, so it is left out if no app can have that name.
	impossible := map[string]bool{"": true}
	for _, a := range tests {
		for _, c := range constants(a.Node) {
			impossible[c.Text] = !visitor.IsAppPackage(c.Text)
		}
	}
	apps := r.textValues.samples(s, &dimension{atoms: tests})
	for _, x := range slices.DeleteFunc(apps, func(x sample) bool { return impossible[x.text] }) {
		x.detail = fromApp
		all = append(all, x)
	}
	return all
}

func (referrerValues) read(x sample, _ *atom) condition.Value {
	if x.detail == fromApp {
		return condition.App(x.text)
	}
	return condition.Value{Text: x.text}
}

func (r referrerValues) write(x sample, d *dimension, v *Visitor) {
	if x.detail == fromApp {
		v.set(Hint{"referrer_url", visitor.AppScheme + x.text + "/"})
	} else {
		r.textValues.write(x, d, v)
	}
}
