// Package watch notices when files change, and when their writers have finished.
//
// It polls. An editor's rename, a Kubernetes ConfigMap's symlink swap and an
// edit on a network or container mount all look alike to stat, and no two of
// them do to the kernel's notifications. Those only tell whether a writer still
// has a file open.
package watch

import (
	"context"
	"errors"
	"math"
	"syscall"
	"time"
)

const (
	interval = 500 * time.Millisecond
	// restRatio keeps the polling of a huge tree under about 2% of a core.
	restRatio = 50
	// groupWait is how long a finished change waits for files that are still
	// changing, so that a checkout of several files goes live as one.
	groupWait  = 400 * time.Millisecond
	retryDelay = time.Second
	// deletedKept is how long a deleted file's ending is remembered, in case it is written anew.
	deletedKept = time.Hour
)

// Watcher calls a function when files change, or on demand.
type Watcher struct {
	list    func() []string
	files   map[string]*file
	writers *writers
	// heldSince is when a finished change began to wait for other files, or zero.
	heldSince time.Time
	// retryAt is when to repeat a call that failed, or zero.
	retryAt time.Time
	// retried is the failure for which the call in progress is a repeat, or "".
	retried string
	// changed has the files of the call in progress, and failed says that it has failed.
	changed []string
	failed  bool

	poke   chan struct{}
	cancel context.CancelFunc
	done   chan struct{}
}

// New notes the state of the listed files. Call it before first reading them,
// so that no edit falls between the two.
func New(list func() []string) *Watcher {
	w := &Watcher{list: list, files: map[string]*file{}, poke: make(chan struct{}, 1)}
	w.statFiles()
	for _, f := range w.files {
		f.told = f.inspect()
		f.told.open, _ = isOpenForWriting(f)
		f.told.confirmed = true
		if !f.told.open {
			f.usedEnding = f.told.ending
		}
		f.sightings = 0
		w.changed = append(w.changed, f.name)
	}
	return w
}

// Start calls changed after each change, once every file is finished. It makes
// one call at a time, until Stop.
func (w *Watcher) Start(changed func()) { w.start(changed, math.MaxInt64) }

// StartPerFile is Start, except that an unfinished file does not hold up the
// others. changed must use only the files that are Finished.
func (w *Watcher) StartPerFile(changed func()) { w.start(changed, groupWait) }

func (w *Watcher) start(changed func(), patience time.Duration) {
	ctx, cancel := context.WithCancel(context.Background())
	w.cancel = cancel
	w.done = make(chan struct{})
	w.writers = openWriters()
	w.writers.update(w.files)
	go func() {
		defer close(w.done)
		defer w.writers.close()
		w.run(ctx, changed, patience)
	}()
}

// Failed is for changed to call when it fails. If the system caused the error, as
// when file descriptors run out, changed is called again each second. Failed
// reports false for such a repeat that fails as before, which needs no new log line.
func (w *Watcher) Failed(err error) (isNew bool) {
	w.failed = true
	isNew = err.Error() != w.retried
	if _, fromSystem := errors.AsType[syscall.Errno](err); fromSystem {
		w.retryAt = time.Now().Add(retryDelay)
		w.retried = err.Error()
	}
	return isNew
}

// Poke asks for a call whether or not anything changed. It confirms every file,
// unless a writer is known to have it open.
func (w *Watcher) Poke() {
	select {
	case w.poke <- struct{}{}:
	default:
	}
}

// Stop ends the watch, and waits for a call in progress as long as ctx allows.
func (w *Watcher) Stop(ctx context.Context) {
	w.cancel()
	select {
	case <-w.done:
	case <-ctx.Done():
	}
}

func (w *Watcher) run(ctx context.Context, changed func(), patience time.Duration) {
	timer := time.NewTimer(interval)
	for {
		poked := false
		select {
		case <-ctx.Done():
			return
		case <-w.poke:
			poked = true
		case <-timer.C:
		}
		began := time.Now()
		w.statFiles()
		w.writers.update(w.files)
		wait := max(interval, restRatio*time.Since(began))

		finished, unfinished := w.changes(poked)
		if len(finished)+unfinished > 0 {
			wait /= interval / settleWait
		}
		if w.due(len(finished), unfinished, patience) || poked {
			w.tell(finished, poked)
			w.call(changed)
		} else if !w.retryAt.IsZero() && !time.Now().Before(w.retryAt) {
			for _, name := range w.changed {
				w.files[name].inspectAgain()
			}
			w.call(changed)
		}
		timer.Reset(wait)
	}
}

// tell readies a call for some files.
func (w *Watcher) tell(finished map[*file]writer, confirmAll bool) {
	w.changed = nil
	for f, writer := range finished {
		f.tell(writer)
		w.writers.forget(f)
		w.changed = append(w.changed, f.name)
	}
	for _, f := range w.files {
		f.told.confirmed = f.told.confirmed || confirmAll && !f.told.open
	}
	w.heldSince = time.Time{}
	w.retried = ""
}

func (w *Watcher) call(changed func()) {
	w.retryAt = time.Time{}
	w.failed = false
	changed()
	for _, f := range w.files {
		if !w.failed && f.told.info != nil && !f.told.open && !f.postponed {
			f.usedEnding = f.told.ending
		}
	}
}

func (w *Watcher) statFiles() {
	listed := map[string]bool{}
	for _, name := range w.list() {
		listed[name] = true
		if w.files[name] == nil {
			w.files[name] = &file{name: name}
		}
		w.files[name].see(stat(name))
	}
	for name, f := range w.files {
		switch {
		case listed[name]:
		case f.told.info == nil && f.seen == nil && time.Since(f.seenAt) > deletedKept:
			delete(w.files, name)
		default:
			f.see(nil)
		}
	}
}

// changes returns the changed files that are due to be told of, each with its writer, and counts the others.
func (w *Watcher) changes(poked bool) (finished map[*file]writer, unfinished int) {
	finished = map[*file]writer{}
	for _, f := range w.files {
		unchanged := sameVersion(f.seen, f.told.info)
		if unchanged && !f.postponed && !f.told.open {
			continue
		}
		switch writer := w.writers.of(f); {
		case unchanged && f.told.open && writer == writerOpen:
		case poked && writer != writerOpen || f.finished(writer):
			finished[f] = writer
		default:
			unfinished++
		}
	}
	return finished, unfinished
}

// due reports whether it is time to tell of the finished changes.
func (w *Watcher) due(finished, unfinished int, patience time.Duration) bool {
	if finished == 0 {
		w.heldSince = time.Time{}
		return false
	}
	if w.heldSince.IsZero() {
		w.heldSince = time.Now()
	}
	return unfinished == 0 || time.Since(w.heldSince) >= patience
}
