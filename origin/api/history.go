package api

import (
	"encoding/json"
	"time"
)

// History is a page of revisions, newest first.
type History struct {
	Revisions []Revision `json:"revisions"`
	// Next is the cursor of the next page, if there is one.
	Next string `json:"next,omitempty"`
}

// Revision is one write.
type Revision struct {
	Revision int64     `json:"revision"`
	Time     time.Time `json:"time"`
	Author   string    `json:"author"`
	Message  string    `json:"message"`
	Kind     Kind      `json:"kind"`
	// Reverts is the revision that a revert undid.
	Reverts int64 `json:"reverts,omitempty"`
	Counts
	// Changes has the first few changes, without Link. In one link's history it
	// has that link's change, with Link.
	Changes []Change `json:"changes,omitempty"`
}

// Kind is the way in which a revision was made.
type Kind string

// The kinds.
const (
	KindApply   Kind = "apply"
	KindEdit    Kind = "edit" // through the API
	KindRevert  Kind = "revert"
	KindRestore Kind = "restore"
	KindPurge   Kind = "purge"
	KindWarm    Kind = "warm"
	KindBlock   Kind = "block"
	KindUnblock Kind = "unblock"
	KindErase   Kind = "erase"
)

// Counts says how many links a write changed. A new owner is a change.
type Counts struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Deleted int `json:"deleted"`
}

// Change is what a write did to one link. Before is nil if it added the link,
// and After if it deleted it.
type Change struct {
	ID
	Before *Version `json:"before,omitempty"`
	After  *Version `json:"after,omitempty"`
}

// Version is a link as it was at one time.
type Version struct {
	Owner  string `json:"owner"`
	Digest string `json:"digest"`
	// EditedBy is as in Step.
	EditedBy string          `json:"edited_by,omitempty"`
	Link     json.RawMessage `json:"link,omitempty"`
}
