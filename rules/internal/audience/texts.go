package audience

import (
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/condition"
)

// textValues is the domain of free text, such as a header. A sample's number is 1 if the request
// has the part at all.
type textValues struct{ operand condition.Operand }

// maxFragments bounds the contains tests of one operand, since every
// combination of them is sampled. Any more are treated as unknown.
const maxFragments = 6

// withinFragmentLimit reports whether the dimension can take the test without passing maxFragments.
func withinFragmentLimit(d *dimension, n *condition.Node) bool {
	if d == nil || n.Op != condition.HasText {
		return true
	}
	fragments := d.fragments()
	return len(fragments) < maxFragments || slices.Contains(fragments, n.Value.Text)
}

// fragments returns the different texts that the dimension's contains tests look for.
func (d *dimension) fragments() (fragments []string) {
	for _, a := range d.atoms {
		if a.Op == condition.HasText && !slices.Contains(fragments, a.Value.Text) {
			fragments = append(fragments, a.Value.Text)
		}
	}
	return fragments
}

// samples returns each constant, and each combination of one tested prefix, some tested fragments
// and one tested suffix. That is enough: text that equals no constant passes the same tests as its
// longest tested prefix, the fragments that it holds and its longest tested suffix, joined by a
// character that no constant has.
func (t textValues) samples(s *Space, d *dimension) []sample {
	all := []sample{{}, {number: 1}}
	prefixes := []string{""}
	suffixes := []string{""}
	add := func(text string) { all = append(all, sample{text: text, number: 1}) }
	var written strings.Builder
	for _, a := range d.atoms {
		for _, c := range constants(a.Node) {
			add(c.Text)
			written.WriteString(c.Text)
			switch a.Op {
			case condition.HasPrefix:
				prefixes = append(prefixes, c.Text)
			case condition.HasSuffix:
				suffixes = append(suffixes, c.Text)
			case condition.InDomain:
				suffixes = append(suffixes, "."+c.Text)
			}
		}
	}
	add("other")
	fragments := d.fragments()
	if !s.spend(nodeCost * len(prefixes) * len(suffixes) << len(fragments)) {
		return nil
	}
	// "x" reads better in a witness. The second separator cannot complete a constant by accident.
	for _, separator := range []string{"x", characterNotIn(written.String())} {
		for chosen := range 1 << len(fragments) { // a bit for each fragment
			middle := separator
			for i, fragment := range fragments {
				if chosen>>i&1 != 0 {
					middle += fragment + separator
				}
			}
			for _, prefix := range prefixes {
				for _, suffix := range suffixes {
					add(prefix + middle + suffix)
				}
			}
		}
	}
	return all
}

func characterNotIn(text string) string {
	for _, r := range "zq0_~" {
		if !strings.ContainsRune(text, r) {
			return string(r)
		}
	}
	r := '一'
	for strings.ContainsRune(text, r) {
		r++
	}
	return string(r)
}

func (textValues) read(x sample, a *atom) condition.Value {
	if a.Operand.Part == condition.HasQuery {
		return condition.Value{Num: x.number}
	}
	return condition.Value{Text: x.text}
}

func (t textValues) write(x sample, _ *dimension, v *Visitor) {
	if x.number != 0 {
		v.set(Hint{KeyOf(t.operand), x.text})
	}
}
