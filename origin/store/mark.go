package store

import "github.com/turnout-edge/turnout/origin/api"

// Mark is the mark of one link. It outlasts the link, and the history.
type Mark struct {
	ID
	api.Mark
}

// MarkFilter selects a page of marks.
type MarkFilter struct {
	Scope Scope
	// Owner is "" for all.
	Owner string
	After ID
	Limit int
}
