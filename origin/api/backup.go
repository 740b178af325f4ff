package api

import (
	"encoding/json"
	"time"
)

// BackupFormat is the version of the format that BackupLine describes.
const BackupFormat = 1

// BackupLine is one line of a backup. The first has only Backup and the last only
// End, so that a backup that was cut short is never taken for a whole one. Each
// line between them is a link, a mark, a state or an erasure.
type BackupLine struct {
	Backup *BackupHeader `json:"turnout_backup,omitempty"`

	Domain   string          `json:"domain,omitempty"`
	Slug     string          `json:"slug,omitempty"`
	Owner    string          `json:"owner,omitempty"`
	EditedBy string          `json:"edited_by,omitempty"`
	Created  time.Time       `json:"created,omitzero"`
	Link     json.RawMessage `json:"link,omitempty"`

	// Mark and State each stand with only Domain and Slug, since a deleted link may have them too.
	Mark  *Mark     `json:"mark,omitempty"`
	State *Standing `json:"state,omitempty"`
	// Erased stands with only Domain.
	Erased *Erasure `json:"erased,omitempty"`

	End *BackupEnd `json:"end,omitempty"`
}

// BackupHeader says what a backup is of.
type BackupHeader struct {
	Format   int       `json:"format"`
	Revision int64     `json:"revision"`
	Time     time.Time `json:"time"`
	// Domains is set if the backup is of these domains only. Restoring it leaves the others alone.
	Domains []string `json:"domains,omitempty"`
	// Marks says that the backup lists its marks. Otherwise they follow from each link's EditedBy.
	Marks bool `json:"marks,omitempty"`
}

// BackupEnd closes a backup.
type BackupEnd struct {
	Links    int `json:"links"`
	Marks    int `json:"marks,omitempty"`
	States   int `json:"states,omitempty"`
	Erasures int `json:"erasures,omitempty"`
}
