package condition

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/turnout-edge/turnout/rules/visitor"
)

// List is a named list's items. It never changes, so the sets made from it are
// shared by every condition that uses it.
type List struct {
	Items  []string
	digest [sha256.Size]byte
	sets   sync.Map // setKey to *Set
}

// NewList returns a list that owns items.
func NewList(items []string) *List {
	return &List{Items: items, digest: sha256.Sum256(fmt.Appendf(nil, "%q", items))}
}

type setKey struct {
	op       Op
	variable *Variable
}

// Set is the right-hand side of OneOf, InDomain or InNetwork.
type Set struct {
	// Values is empty for InNetwork, which has Networks.
	Values   []Value
	Networks []netip.Prefix

	// Sets longer than shortSet are indexed. lengths has the different prefix lengths in networks.
	index    map[Value]struct{}
	networks map[netip.Prefix]struct{}
	lengths  []int

	// A named list's set serves many conditions, so these are worked out once.
	textBytes  int
	nativeOnce sync.Once
	natives    any
}

// shortSet is the most items for which a scan beats a hash.
const shortSet = 8

// set returns the list's items as values of the variable, parsing them on first use.
func (l *List) set(op Op, v *Variable) (*Set, error) {
	if set, ok := l.sets.Load(setKey{op, v}); ok {
		return set.(*Set), nil
	}
	set := &Set{}
	for _, item := range l.Items {
		if err := set.add(op, v, item); err != nil {
			return nil, err
		}
	}
	l.sets.Store(setKey{op, v}, set.indexed())
	return set, nil
}

// add parses an item as a value of v and appends it. v is nil for free text, such as a header.
func (s *Set) add(op Op, v *Variable, item string) error {
	switch {
	case op == InNetwork:
		network, err := ParseNetwork(item)
		s.Networks = append(s.Networks, network)
		return err
	case v != nil:
		value, err := v.Parse(item)
		s.Values = append(s.Values, value)
		return err
	}
	s.Values = append(s.Values, Value{Text: item})
	return nil
}

// indexed finishes a set after its last add, and returns it.
func (s *Set) indexed() *Set {
	for _, v := range s.Values {
		s.textBytes += len(v.Text) + 24
	}
	if len(s.Values) > shortSet {
		s.index = make(map[Value]struct{}, len(s.Values))
		for _, v := range s.Values {
			s.index[v] = struct{}{}
		}
	}
	if len(s.Networks) > shortSet {
		s.networks = make(map[netip.Prefix]struct{}, len(s.Networks))
		for _, network := range s.Networks {
			s.networks[network] = struct{}{}
			if !slices.Contains(s.lengths, network.Bits()) {
				s.lengths = append(s.lengths, network.Bits())
			}
		}
	}
	return s
}

// Has reports whether v is in the set.
func (s *Set) Has(v Value) bool {
	if s.index == nil {
		return slices.Contains(s.Values, v)
	}
	_, ok := s.index[v]
	return ok
}

// HasDomain reports whether host, or a domain above it, is in the set.
func (s *Set) HasDomain(host string) bool {
	for more := true; more; {
		if s.Has(Value{Text: host}) {
			return true
		}
		_, host, more = strings.Cut(host, ".")
		more = more && host != ""
	}
	return false
}

// HasSource is HasDomain for a value that may be an App. The set may name the app or its site.
func (s *Set) HasSource(v Value) bool {
	if v == App(v.Text) {
		return s.Has(Value{Text: v.Text}) || s.HasDomain(visitor.AppSite(v.Text))
	}
	return s.HasDomain(v.Text)
}

// HasAddr reports whether a network of the set holds addr.
func (s *Set) HasAddr(addr netip.Addr) bool {
	if s.networks == nil {
		return slices.ContainsFunc(s.Networks, func(network netip.Prefix) bool { return network.Contains(addr) })
	}
	for _, bits := range s.lengths {
		if bits <= addr.BitLen() {
			if _, ok := s.networks[netip.PrefixFrom(addr, bits).Masked()]; ok {
				return true
			}
		}
	}
	return false
}

// ParseNetwork reads a CIDR range or a single address.
func ParseNetwork(text string) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(text)
	if addr, addrErr := netip.ParseAddr(text); addrErr == nil {
		network, err = netip.PrefixFrom(addr, addr.BitLen()), nil
	}
	if err != nil {
		return network, fmt.Errorf("%q is not an IP address or a range such as 10.0.0.0/8", text)
	}
	if network.Addr().Is4In6() && network.Bits() >= 96 {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
	}
	return network.Masked(), nil
}

// size estimates the bytes that the set keeps alive.
func (s *Set) size() int {
	return 128 + 64*len(s.index) + 40*cap(s.Networks) + 80*len(s.networks) + 24*cap(s.Values) + s.textBytes
}
