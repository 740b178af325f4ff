// Package pb is the gRPC protocol between POPs and an origin.
package pb

//go:generate protoc --go_out=. --go_opt=paths=source_relative origin.proto

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/internal/packed"
)

// The procedures of the service.
const (
	Service          = "/turnout.v1.Origin/"
	GetLinkProcedure = Service + "GetLink"
	ChangesProcedure = Service + "Changes"
	LoadProcedure    = Service + "Load"

	ReadSecretsProcedure   = Service + "ReadSecrets"
	WriteSecretsProcedure  = Service + "WriteSecrets"
	DeleteSecretsProcedure = Service + "DeleteSecrets"
	TakeLeaseProcedure     = Service + "TakeLease"

	VisitProcedure       = Service + "Visit"
	StoreClicksProcedure = Service + "StoreClicks"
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
	return &Poll{
		Process: p.Process, Pop: p.POP, Epoch: p.Epoch, Cursor: p.Cursor, Next: p.Next,
		Leaving: p.Leaving, ReportOnly: p.ReportOnly,
	}
}

// Native converts from the wire's type.
func (p *Poll) Native() origin.Poll {
	return origin.Poll{
		Process:    p.GetProcess(),
		POP:        p.GetPop(),
		Epoch:      p.GetEpoch(),
		Cursor:     p.GetCursor(),
		Next:       p.GetNext(),
		Leaving:    p.GetLeaving(),
		ReportOnly: p.GetReportOnly(),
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
		Changes: each(p.Changes, func(c origin.Change) *Change {
			return &Change{Key: FromKey(c.Key), Revision: c.Revision, Deleted: c.Deleted}
		}),
	}
}

// Native converts from the wire's type.
func (p *Page) Native() origin.Page {
	return origin.Page{
		Epoch: p.GetEpoch(), Head: p.GetHead(), Next: p.GetNext(), Base: p.GetBase(), Whole: p.GetWhole(),
		Domains: p.GetDomains(), HasDomains: p.GetHasDomains(), Warm: each(p.GetWarm(), (*Key).Native),
		Changes: each(p.GetChanges(), func(c *Change) origin.Change {
			return origin.Change{Key: c.GetKey().Native(), Revision: c.GetRevision(), Deleted: c.GetDeleted()}
		}),
	}
}

// FromBatch converts to the wire's type.
func FromBatch(b origin.Batch) *Batch {
	return &Batch{Keys: each(b.Keys, FromKey), Epoch: b.Epoch, Since: b.Since}
}

// Native converts from the wire's type.
func (b *Batch) Native() origin.Batch {
	return origin.Batch{Keys: each(b.GetKeys(), (*Key).Native), Epoch: b.GetEpoch(), Since: b.GetSince()}
}

// Pack converts to the wire's type.
func Pack(snapshots []origin.Snapshot) (*Packed, error) {
	data, err := proto.Marshal(&Snapshots{Snapshots: each(snapshots, FromSnapshot)})
	return &Packed{Snapshots: packed.Compress(data)}, err
}

// Unpack converts from the wire's type.
func (p *Packed) Unpack() ([]origin.Snapshot, error) {
	data, err := packed.Decompress(p.GetSnapshots())
	if err != nil {
		return nil, err
	}
	var all Snapshots
	err = proto.Unmarshal(data, &all)
	return each(all.GetSnapshots(), (*Snapshot).Native), err
}

// FromSecrets converts to the wire's type.
func FromSecrets(secrets []origin.Secret, replace bool) *Secrets {
	convert := func(s origin.Secret) *Secret { return &Secret{Path: s.Path, Value: s.Value} }
	return &Secrets{Secrets: each(secrets, convert), Replace: replace}
}

// Native converts from the wire's type.
func (s *Secrets) Native() []origin.Secret {
	return each(
		s.GetSecrets(),
		func(s *Secret) origin.Secret { return origin.Secret{Path: s.GetPath(), Value: s.GetValue()} },
	)
}

// FromLease converts to the wire's type.
func FromLease(l origin.Lease) *Lease {
	return &Lease{Name: l.Name, Holder: l.Holder, LengthMs: l.Length.Milliseconds()}
}

// Native converts from the wire's type.
func (l *Lease) Native() origin.Lease {
	return origin.Lease{
		Name:   l.GetName(),
		Holder: l.GetHolder(),
		Length: time.Duration(l.GetLengthMs()) * time.Millisecond,
	}
}

func each[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
