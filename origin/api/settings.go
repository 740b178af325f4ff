package api

// Write is the settings that every write takes.
type Write struct {
	Message       string
	DryRun, Force bool
	// Replay has a dry run's effect also judge recent clicks.
	Replay bool
	// MaxDeletes is the most links that may go. If it is nil, only a mass delete is refused.
	MaxDeletes *int
}

// Batch is the settings of an apply.
type Batch struct {
	Write
	Owner string
	// Adopt takes over the links of other owners, and Overwrite goes ahead even where a link is marked.
	Adopt, Overwrite bool
	// Base, if set, has the apply refused if another changed the owner's links after that revision.
	Base *int64
	// Verbatim says that each link is exactly what its Spec marshals to.
	Verbatim bool
}

// Rollback is the settings of a revert or a restore, which the origin plans itself.
type Rollback struct {
	Write
	// Specs asks for each changed link's versions in the answer.
	Specs bool
}
