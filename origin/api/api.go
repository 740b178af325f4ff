// Package api is the JSON of the origin's HTTP API, shared by its server and client.
package api

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/turnout-edge/turnout/rules"
)

// MaxLinkBytes is the size of the largest link's JSON.
const MaxLinkBytes = 8 << 20

// Owner is the owner of the links that the API makes.
const Owner = "api"

// ID names a link. In an answer, a Slug that starts with a slash is a pattern,
// unless it is the root's.
type ID struct {
	Domain string `json:"domain,omitempty"`
	Slug   string `json:"slug"`
}

func (id ID) String() string { return rules.Label(id.Domain, id.Slug) }

// IsPattern reports whether an ID that the origin or the compiler gave names a pattern.
func (id ID) IsPattern() bool { return rules.KeyOf(id.Slug) == rules.PatternsKey }

// Link is a stored link. Its JSON has the Spec's keys beside its own.
type Link struct {
	Meta
	Spec json.RawMessage
}

// Meta is what the origin knows of a link besides its Spec.
type Meta struct {
	ID
	Owner     string    `json:"owner"`
	Revision  int64     `json:"revision"`
	UpdatedAt time.Time `json:"updated_at"`
	Created   time.Time `json:"created,omitzero"`
	Blocked   bool      `json:"blocked,omitempty"`
	// VisitsLeft is set if the link has max_visits.
	VisitsLeft *int64 `json:"visits_left,omitempty"`
	// Clicks leaves bots out. It is set in the answer to a read, if there is a click store.
	Clicks *int64 `json:"clicks,omitempty"`
	// Effect is as in Written.
	Effect json.RawMessage `json:"effect,omitempty"`
	// URL and Warnings are only in the answer to a write. A link without a domain has no URL.
	URL      string    `json:"url,omitempty"`
	Warnings []Problem `json:"warnings,omitzero"`
}

// MarshalJSON writes the keys of Meta and Spec as one object.
func (l Link) MarshalJSON() ([]byte, error) {
	meta, err := json.Marshal(l.Meta)
	if err != nil || string(l.Spec) == "{}" {
		return meta, err
	}
	meta[len(meta)-1] = ','
	return append(meta, l.Spec[1:]...), nil
}

// UnmarshalJSON splits the object into Meta and Spec, so that what GET returns can be PUT.
func (l *Link) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		l.Spec = append(l.Spec[:0], data...) // the short form, or something for the link's parser to refuse
		return nil
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	if fields["revision"] != nil { // otherwise it is no answer of the origin's, and these are mistakes
		for _, key := range []string{"url", "created", "blocked", "visits_left", "clicks", "effect"} {
			delete(fields, key)
		}
	}
	for _, key := range []string{"domain", "slug", "owner", "revision", "updated_at", "warnings"} {
		delete(fields, key)
	}
	l.Spec, _ = json.Marshal(fields) // it cannot fail: the fields were just parsed
	return json.Unmarshal(data, &l.Meta)
}

// List is a page of links.
type List struct {
	Links []Link `json:"links"`
	// Next is the cursor of the next page, if there is one.
	Next string `json:"next,omitempty"`
}

// MaxBatch is the most links that one request creates.
const MaxBatch = 1000

// Created is the answer to a request that creates many links. Each has its own warnings, and these are all of them.
type Created struct {
	Links    []Link          `json:"links"`
	Warnings []Problem       `json:"warnings,omitzero"`
	Effect   json.RawMessage `json:"effect,omitempty"`
}

// Standing is what outlasts a link's edits, and its deletion.
type Standing struct {
	Blocked bool `json:"blocked,omitempty"`
	// Visits is how many have been spent under max_visits.
	Visits int64 `json:"visits,omitempty"`
}

// Erasure says that a link was erased, without naming it.
type Erasure struct {
	Hash string    `json:"hash"`
	Time time.Time `json:"time"`
}

// Wanted is a link that some files hold.
type Wanted struct {
	ID
	// Pattern says that Slug is one. A request must say so, because it may start any slug with a slash.
	Pattern bool   `json:"pattern,omitempty"`
	Digest  string `json:"digest"`
}

// PlanRequest asks what it would take to store some files' links.
type PlanRequest struct {
	Owner string   `json:"owner"`
	Adopt bool     `json:"adopt"`
	Links []Wanted `json:"links"`
	// Brief leaves Link out of the steps that have no Mark.
	Brief bool `json:"brief,omitempty"`
	// Settle asks for the steps of that action too.
	Settle bool `json:"settle,omitempty"`
}

// Action is what a plan does with a link.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Adopt  Action = "adopt"  // take another owner's link, and update it
	Clash  Action = "clash"  // it is another owner's, and differs
	Prune  Action = "prune"  // it is this owner's, and the files no longer hold it
	Settle Action = "settle" // it is marked, and the files agree with the origin
)

// Mark says that the API or a revert has written a link since its owner's apply last did.
// No apply changes such a link unless it is told to overwrite it.
type Mark struct {
	Owner  string    `json:"owner"`
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
}

// Describe says who made the mark, and when. exists is false if they deleted the link.
func (m *Mark) Describe(exists bool) string {
	verb := "deleted"
	if exists {
		verb = "changed"
	}
	return fmt.Sprintf("was %s by %s at %s", verb, m.Author, m.Time.UTC().Format("2006-01-02 15:04:05 UTC"))
}

// Step is a link that differs between the files and the origin.
type Step struct {
	ID
	Action Action `json:"action"`
	// Owner, Digest and Link are the stored link's.
	Owner  string          `json:"owner,omitempty"`
	Digest string          `json:"digest,omitempty"`
	Link   json.RawMessage `json:"link,omitempty"`
	// EditedBy is the token that wrote the stored link through the API, or "" if an apply did.
	EditedBy string `json:"edited_by,omitempty"`
	// Mark is set if the step would undo what the API or a revert wrote.
	Mark *Mark `json:"mark,omitempty"`
}

// Plan is the answer to a PlanRequest.
type Plan struct {
	// Revision is the one that the plan was made against.
	Revision int64 `json:"revision"`
	// Time is the origin's clock.
	Time time.Time `json:"time"`
	// Owned is how many links the owner has.
	Owned int    `json:"owned"`
	Steps []Step `json:"steps,omitempty"`
}

// Operation is one line of an apply.
type Operation struct {
	ID
	// Pattern is as in Wanted.
	Pattern bool `json:"pattern,omitempty"`
	// Replaces is the digest of the stored link, or "" if there must be none.
	Replaces string `json:"replaces,omitempty"`
	// Link is absent for a deletion.
	Link json.RawMessage `json:"link,omitempty"`
	// Overwrite goes ahead even if the link is marked.
	Overwrite bool `json:"overwrite,omitempty"`
	// Settle changes nothing but takes the mark away, because the files agree with what is stored.
	Settle bool `json:"settle,omitempty"`
}

// Written is the answer to a write that returns no link.
type Written struct {
	// Revision is the newest, which is an old one if nothing was stored.
	Revision int64 `json:"revision"`
	// Time is the origin's clock when the request arrived.
	Time time.Time `json:"time,omitzero"`
	Counts
	// Changes is what a revert or a restore did, or would do.
	Changes  []Change  `json:"changes,omitempty"`
	Warnings []Problem `json:"warnings,omitzero"`
	// Effect is who a dry run would send somewhere else, as diff --json prints it.
	Effect json.RawMessage `json:"effect,omitempty"`
}

// MassDelete says why a write that deletes so many links is refused.
func MassDelete(deleted int) string {
	return fmt.Sprintf("it would delete %[1]d links, which is over a tenth of their owner's; "+
		"if that is meant, give --max-deletes %[1]d or --yes", deleted)
}

// Status says which processes have applied a revision.
type Status struct {
	Revision int64 `json:"revision"`
	// Propagated is set once no process is awaited.
	Propagated bool      `json:"propagated"`
	POPs       []Process `json:"pops"`
}

// Process is one serve process.
type Process struct {
	POP       string    `json:"pop"`
	Process   string    `json:"process"`
	State     State     `json:"state"`
	Revision  int64     `json:"revision"`
	LastHeard time.Time `json:"last_heard"`
	// Awaited says that it lacks the revision, and is reachable or was at the time live_at.
	Awaited bool `json:"awaited,omitempty"`
}

// State is where a process stands.
type State string

// The states.
const (
	Current     State = "current"
	Behind      State = "behind"
	Unreachable State = "unreachable"
)
