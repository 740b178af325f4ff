package watch

import "time"

// HowToConfirm is for the log of whoever holds a file back.
const HowToConfirm = "if it is meant, confirm it: save the same content again, rename a file into place, or send SIGHUP"

// Status is what is known of a file, or of its absence, as it is now.
type Status struct {
	// Finished says that it is as a writer left it when done.
	Finished bool
	// Open says that it has been still for a while, but a writer has it open.
	Open bool
	// Confirmed says that someone meant it to be so: it was renamed or symlinked into
	// place, or saved twice with one content, or there was a Poke.
	Confirmed bool
	// Still says that it has not changed for StillWait.
	Still bool
	// Cut says that it has lost both the ending and the final newline that it had when last used.
	Cut bool
}

// Status describes a file. Ask after reading it, and only before Start or from within the call of changed.
func (w *Watcher) Status(name string) Status {
	f := w.files[name]
	if f == nil {
		return Status{Finished: stat(name) == nil, Still: true}
	}
	if f.postponed || !sameVersion(f.told.info, stat(name)) {
		return Status{}
	}
	return Status{
		Finished:  !f.told.open,
		Open:      f.told.open,
		Confirmed: f.told.confirmed && !f.told.open,
		Still:     time.Since(f.seenAt) >= StillWait,
		Cut:       f.told.cut,
	}
}

// Postpone makes a file that is not yet Still unfinished until it is. changed is then called again.
func (w *Watcher) Postpone(name string) {
	if f := w.files[name]; f != nil {
		f.postponed = true
	}
}

// Changed returns the files for which changed is being called. Before Start, that is all of them.
func (w *Watcher) Changed() []string { return w.changed }
