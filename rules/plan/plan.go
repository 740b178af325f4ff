// Package plan is the compiled logic of a link, apart from its destinations.
// Links that differ only in their destinations share one Plan.
package plan

import (
	"encoding/binary"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/locale"
)

// The names of the outcomes that are not rules.
const (
	DefaultName = "default"
	PendingName = "pending"
	ExpiredName = "expired"
)

// Plan never changes once it is compiled.
type Plan struct {
	// Rules holds the enabled rules in order.
	Rules                     []Outcome
	Default, Pending, Expired Outcome
	// Starts and Expires are zero when the link has no such bound.
	Starts, Expires time.Time
	// MaxVisits is 0 unless the link expires after so many visits.
	MaxVisits int
	Zone      *time.Location
	Languages *locale.Offer
	Query     QueryFilter
	// Lists names the lists that the link's rules use, disabled ones too.
	Lists []string
	// Slots has a bit for each variable that its conditions and destinations can read.
	Slots                          uint64
	ForwardPath, Disabled, Prewarm bool
	// Priority ranks a pattern or a forward_path slug among those that match.
	Priority int
	// Card is where the title, description and image of the link's card stand, in that order.
	Card Text
	// Tags is where the link's tags stand, as the JSON array that its clicks carry.
	Tags Text
	// App is set if an installed app can ask for the destination as JSON.
	App bool
}

// CanExpire reports whether the link ends, at a time or after some visits.
func (p *Plan) CanExpire() bool { return !p.Expires.IsZero() || p.MaxVisits > 0 }

// Outcomes yields a plan's outcomes in the order that they are tried.
func (p *Plan) Outcomes() iter.Seq[*Outcome] {
	return func(yield func(*Outcome) bool) {
		if !p.Starts.IsZero() && !yield(&p.Pending) || p.CanExpire() && !yield(&p.Expired) {
			return
		}
		for i := range p.Rules {
			if !yield(&p.Rules[i]) {
				return
			}
		}
		yield(&p.Default)
	}
}

// Outcome is an answer and, for a rule, when it is given.
type Outcome struct {
	When *condition.Condition
	Name string
	// Index is the rule's place among those written, disabled ones included.
	Index int
	// Status is 0 where the link has no answer, and the request is not found.
	Status int
	// Choices is empty for a refusal or a body, and has one nameless entry for a plain "to".
	Choices []Choice
	// DropsRest and DropsQuery keep the visitor's path and query from these destinations.
	DropsRest, DropsQuery bool
	// Open is the app's URL to try before the destination. Body is the fixed text
	// to answer with, and the text after it is its type.
	Open, Body Text
}

// Text says where one of a link's texts stands among its destinations. It counts
// from 1, so that 0 is none.
type Text int

// Plus returns the index of the text, or of one that follows it, as a Choice gives it.
func (t Text) Plus(offset int) *Choice { return &Choice{Destination: int(t) - 1 + offset} }

// Choice is one destination of an outcome.
type Choice struct {
	Name string
	// Percent is a variant's share. It takes the buckets under Below that the
	// variants before it left.
	Percent, Below float64
	// Destination is an index into the link's destinations.
	Destination int
}

// QueryFilter says which of the visitor's parameters are forwarded.
type QueryFilter struct {
	All bool
	// Names may end in *, which stands for any ending.
	Names []string
}

// Allows reports whether the parameter of that name is forwarded.
func (f *QueryFilter) Allows(name string) bool {
	for _, allowed := range f.Names {
		if prefix, wild := strings.CutSuffix(allowed, "*"); name == allowed || wild && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return f.All
}

// Key returns bytes that two plans of one compiler share only if they are alike.
func (p *Plan) Key() []byte {
	k := make(key, 0, 512)
	k = k.flag(p.ForwardPath).flag(p.Disabled).flag(p.Prewarm).flag(p.Query.All).number(p.Slots).text(p.Zone.String())
	k = k.instant(p.Starts).instant(p.Expires).texts(p.Query.Names).texts(p.Lists).count(p.Priority)
	k = k.count(int(p.Card)).count(int(p.Tags)).flag(p.App).count(p.MaxVisits)
	k = k.flag(p.Languages != nil)
	if p.Languages != nil {
		k = k.texts(p.Languages.Written)
	}
	k = k.outcome(&p.Default).outcome(&p.Pending).outcome(&p.Expired)
	for i := range p.Rules {
		k = k.outcome(&p.Rules[i])
	}
	return k
}

// Size estimates the bytes that the plan keeps alive, without its conditions.
func (p *Plan) Size(key []byte) int {
	size := 544 + 3*len(key) + 96*cap(p.Rules) + 48*cap(p.Default.Choices) + 16*len(p.Query.Names)
	for i := range p.Rules {
		size += 48 * cap(p.Rules[i].Choices)
	}
	if p.Languages != nil {
		size += 2048 + 160*len(p.Languages.Tags)
	}
	return size
}

type key []byte

func (k key) number(n uint64) key { return binary.AppendUvarint(k, n) }
func (k key) count(n int) key     { return binary.AppendVarint(k, int64(n)) }
func (k key) flag(b bool) key     { return binary.AppendVarint(k, condition.Truth(b).Num) }
func (k key) instant(t time.Time) key {
	return key(binary.AppendVarint(k, t.Unix())).count(t.Nanosecond())
}
func (k key) text(s string) key { return append(k.count(len(s)), s...) }

func (k key) texts(all []string) key {
	k = k.count(len(all))
	for _, s := range all {
		k = k.text(s)
	}
	return k
}

func (k key) outcome(o *Outcome) key {
	k = k.text(o.Name).count(o.Index).count(o.Status).count(len(o.Choices))
	k = k.flag(o.DropsRest).flag(o.DropsQuery).count(int(o.Open)).count(int(o.Body)).flag(o.When != nil)
	if o.When != nil {
		k = k.number(o.When.ID)
	}
	for _, c := range o.Choices {
		k = k.text(c.Name).number(math.Float64bits(c.Percent)).number(math.Float64bits(c.Below)).count(c.Destination)
	}
	return k
}
