package audience

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"sync"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/visitor/country"
)

// readsSample gives a domain a read method that returns the sample unchanged.
type readsSample struct{}

func (readsSample) read(x sample, _ *atom) condition.Value {
	return condition.Value{Text: x.text, Num: x.number}
}

// listedValues is the domain of a variable that declares all of its values, such as os.
type listedValues struct{ variable *condition.Variable }

func (l listedValues) samples(*Space, *dimension) []sample {
	all := make([]sample, 1, len(l.variable.Values)+1) // the first is "", for unknown
	for _, value := range l.variable.Values {
		all = append(all, sample{text: value})
	}
	return all
}

func (listedValues) read(x sample, _ *atom) condition.Value { return condition.Value{Text: x.text} }

func (l listedValues) write(x sample, _ *dimension, v *Visitor) { v.give(l.variable.Name, x.text) }

// numberValues is the domain of a number or a boolean. A test's result can change only next to its constant.
type numberValues struct{ variable *condition.Variable }

func (n numberValues) samples(_ *Space, d *dimension) []sample {
	v := n.variable
	if v.Kind == condition.Bool {
		return []sample{{number: 0}, {number: 1}}
	}
	all := []sample{{}, {number: v.Min}, {number: v.Max}}
	for _, a := range d.atoms {
		for _, c := range constants(a.Node) {
			all = append(all, sample{number: c.Num}, sample{number: c.Num + 1}, sample{number: c.Num - 1})
		}
	}
	// Whatever its bounds, a number that its provider leaves unset is 0.
	all = slices.DeleteFunc(all, func(x sample) bool { return v.Min != v.Max && (x.number < v.Min || x.number > v.Max) })
	return append(all, sample{})
}

func (numberValues) read(x sample, _ *atom) condition.Value { return condition.Value{Num: x.number} }

func (n numberValues) write(x sample, _ *dimension, v *Visitor) {
	if x.number != 0 {
		v.give(n.variable.Name, n.variable.Kind.Literal(condition.Value{Num: x.number}))
	}
}

// buckets is the domain of the visitor's bucket, the number that picks a variant of a split.
type buckets struct{ readsSample }

const allBuckets = 100 * bucketsPerPercent

func (buckets) samples(_ *Space, d *dimension) []sample {
	all := []sample{{}}
	for _, a := range d.atoms {
		if a.Value.Num < allBuckets {
			all = append(all, sample{number: a.Value.Num})
		}
	}
	slices.SortFunc(all, func(a, b sample) int { return int(a.number - b.number) })
	return all
}

func (buckets) write(x sample, _ *dimension, v *Visitor) { v.give("bucket", percent(x.number)) }

func percent(buckets int64) string {
	return strconv.FormatFloat(float64(buckets)/bucketsPerPercent, 'f', -1, 64)
}

// placeValues is the domain of country, continent and subdivision. A sample's text is a country,
// and its detail is a subdivision. If the text is empty, the detail is a continent, which is all
// that a database knows of some addresses.
type placeValues struct{}

var countries = sync.OnceValue(func() []sample {
	return listedValues{&condition.Variable{Values: country.Codes()}}.samples(nil, nil)
})

func (placeValues) samples(s *Space, d *dimension) []sample {
	all := slices.Clip(countries())
	named := map[string]bool{} // the subdivisions that tests name
	if slices.ContainsFunc(d.atoms, func(a *atom) bool { return nameOf(a.Operand) == "continent" }) {
		for _, continent := range s.variables["continent"].Values {
			all = append(all, sample{detail: continent})
		}
	}
	for _, a := range d.atoms {
		if nameOf(a.Operand) != "subdivision" {
			continue
		}
		for _, c := range a.Set.Values {
			named[c.Text] = true
			if len(c.Text) > len("US") {
				all = append(all, sample{text: c.Text[:len("US")], detail: c.Text})
			}
		}
	}
	if len(named) == 0 {
		return all
	}
	// Give each country one subdivision that no test names.
	for _, x := range countries()[1:] {
		for n := 1; x.detail == "" || named[x.detail]; n++ {
			x.detail = fmt.Sprintf("%s-%02d", x.text, n)
		}
		all = append(all, x)
	}
	return all
}

func (placeValues) read(x sample, a *atom) condition.Value {
	switch name := a.Operand.Variable.Name; {
	case name == "continent" && x.text != "":
		return condition.Value{Text: country.Continent(x.text)}
	case name == "continent", name == "subdivision" && x.text != "":
		return condition.Value{Text: x.detail}
	}
	return condition.Value{Text: x.text}
}

func (placeValues) write(x sample, _ *dimension, v *Visitor) {
	v.give("country", x.text)
	if x.text == "" {
		v.give("continent", x.detail)
	} else {
		v.give("subdivision", x.detail)
	}
}

// addressValues is the domain of the visitor's IP address. A test's result can change only at the
// first address of a network, or just after its last.
type addressValues struct{ readsSample }

func (addressValues) samples(_ *Space, d *dimension) []sample {
	all := []sample{{}, {text: "192.0.2.1"}}
	add := func(addr netip.Addr) {
		if addr.IsValid() && !addr.Is4In6() {
			all = append(all, sample{text: addr.String()})
		}
	}
	for _, a := range d.atoms {
		for _, network := range a.Set.Networks {
			add(network.Addr().Next())
			add(network.Addr())
			add(lastAddr(network).Next())
		}
	}
	// Add the lowest IPv4 and IPv6 addresses, and the first IPv6 address after those that stand for IPv4.
	return append(all, sample{text: "0.0.0.0"}, sample{text: "::"}, sample{text: "::1:0:0:0"})
}

func lastAddr(network netip.Prefix) netip.Addr {
	octets := network.Addr().AsSlice()
	for bit := network.Bits(); bit < 8*len(octets); bit++ {
		octets[bit/8] |= 0x80 >> (bit % 8)
	}
	addr, _ := netip.AddrFromSlice(octets)
	return addr
}

func (addressValues) write(x sample, _ *dimension, v *Visitor) { v.IP = x.text }
