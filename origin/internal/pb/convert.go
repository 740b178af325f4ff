// Package pb is the gRPC protocol between POPs and an origin.
package pb

//go:generate protoc --go_out=. --go_opt=paths=source_relative origin.proto

import "github.com/turnout-edge/turnout/origin"

// The procedures of the service.
const (
	Service          = "/turnout.v1.Origin/"
	GetLinkProcedure = Service + "GetLink"
	ChangesProcedure = Service + "Changes"
)

// AbilitiesHeader is the metadata of a Changes call that holds the text of origin.Abilities.
const AbilitiesHeader = "Turnout-Abilities"

// FromKey converts to the wire's type.
func FromKey(k origin.Key) *Key { return &Key{Domain: k.Domain, Slug: k.Slug} }

// Native converts from the wire's type.
func (k *Key) Native() origin.Key { return origin.Key{Domain: k.GetDomain(), Slug: k.GetSlug()} }

// FromSnapshot converts to the wire's type.
func FromSnapshot(s origin.Snapshot) *Snapshot {
	links := each(s.Links, func(l origin.Stored) *Stored { return &Stored{Slug: l.Slug, Spec: l.Spec} })
	return &Snapshot{Epoch: s.Epoch, AsOf: s.AsOf, Links: links}
}

// Native converts from the wire's type.
func (s *Snapshot) Native() origin.Snapshot {
	links := each(s.GetLinks(),
		func(l *Stored) origin.Stored { return origin.Stored{Slug: l.GetSlug(), Spec: l.GetSpec()} })
	return origin.Snapshot{Epoch: s.GetEpoch(), AsOf: s.GetAsOf(), Links: links}
}

// FromPoll converts to the wire's type.
func FromPoll(p origin.Poll) *Poll {
	return &Poll{Process: p.Process, Pop: p.POP, Epoch: p.Epoch, Cursor: p.Cursor, Next: p.Next, Leaving: p.Leaving}
}

// Native converts from the wire's type.
func (p *Poll) Native() origin.Poll {
	return origin.Poll{
		Process: p.GetProcess(),
		POP:     p.GetPop(),
		Epoch:   p.GetEpoch(),
		Cursor:  p.GetCursor(),
		Next:    p.GetNext(),
		Leaving: p.GetLeaving(),
	}
}

// FromPage converts to the wire's type.
func FromPage(p origin.Page) *Page {
	return &Page{
		Epoch:      p.Epoch,
		Head:       p.Head,
		Next:       p.Next,
		Base:       p.Base,
		Whole:      p.Whole,
		Domains:    p.Domains,
		HasDomains: p.HasDomains,
		Warm:       each(p.Warm, FromKey),
		Changes: each(p.Changes,
			func(c origin.Change) *Change { return &Change{Key: FromKey(c.Key), Revision: c.Revision} }),
	}
}

// Native converts from the wire's type.
func (p *Page) Native() origin.Page {
	return origin.Page{
		Epoch: p.GetEpoch(), Head: p.GetHead(), Next: p.GetNext(), Base: p.GetBase(), Whole: p.GetWhole(),
		Domains: p.GetDomains(), HasDomains: p.GetHasDomains(), Warm: each(p.GetWarm(), (*Key).Native),
		Changes: each(p.GetChanges(), func(c *Change) origin.Change {
			return origin.Change{Key: c.GetKey().Native(), Revision: c.GetRevision()}
		}),
	}
}

func each[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
