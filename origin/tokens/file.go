package tokens

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"

	"github.com/turnout-edge/turnout/internal/base/watch"
)

// File is the tokens of a watched file. Whatever takes access away applies at once. Whatever gives
// access waits until the file is confirmed, since a file that is cut short can say more than was meant.
type File struct {
	path    string
	log     *slog.Logger
	watcher *watch.Watcher
	current atomic.Pointer[state]
	// granted is what the last finished version of the file left in force.
	granted set
}

type state struct {
	tokens set
	// trouble says what is faulty or held back, or is "".
	trouble string
}

// Watch reads a file, and again whenever it changes, until ctx ends.
func Watch(ctx context.Context, path string, log *slog.Logger) (*File, error) {
	f := &File{path: path, log: log, watcher: watch.New(func() []string { return []string{path} })}
	data, err := os.ReadFile(path) //nolint:gosec // the user names the file
	if err != nil {
		return nil, err
	}
	read := parse(data)
	for _, fault := range read.faults {
		if !errors.Is(fault, ErrShort) {
			return nil, fmt.Errorf("%s: %w", path, fault)
		}
	}
	if len(read.tokens) == 0 {
		log.Warn("the file of tokens holds none", "file", path)
	}
	f.use(read, f.watcher.Status(path))
	f.watcher.Start(f.reload)
	context.AfterFunc(ctx, func() { f.watcher.Stop(ctx) })
	return f, nil
}

func (f *File) reload() {
	data, err := os.ReadFile(f.path)
	status := f.watcher.Status(f.path)
	deleted := errors.Is(err, fs.ErrNotExist)
	switch {
	case !status.Finished && !status.Open: // it is changing again, so there will be another call
	case deleted && !status.Still && !status.Confirmed:
		f.watcher.Postpone(f.path)
	case deleted:
		f.use(reading{faults: []error{errors.New("it has been deleted, so it has no tokens")}}, status)
	case err != nil:
		if f.watcher.Failed(err) {
			f.use(reading{faults: []error{err}, silent: true}, status)
		}
	default:
		f.use(parse(data), status)
		f.log.Info("reloaded the tokens", "tokens", len(f.current.Load().tokens))
	}
}

// use puts a version of the file in force.
func (f *File) use(read reading, status watch.Status) {
	tokens := read.tokens
	if read.silent {
		tokens = f.granted
	}
	var held, troubles []string
	if !status.Confirmed || read.broken {
		tokens, held = tokens.narrow(f.granted)
	}
	for _, fault := range read.faults {
		f.log.Error("the file of tokens has a fault", "file", f.path, "error", fault)
		troubles = []string{"the file of tokens has a fault: " + read.faults[0].Error()}
	}
	if held != nil {
		f.log.Warn("new or widened tokens are held back; "+watch.HowToConfirm, "file", f.path, "tokens", held)
		troubles = append(troubles, "new or widened tokens are held back until their file is confirmed")
	}
	if status.Open {
		f.log.Warn("the file of tokens is open for writing, so it can only take access away", "file", f.path)
		troubles = append(troubles, "the file of tokens is open for writing")
	} else {
		f.granted = tokens
	}
	f.current.Store(&state{tokens, strings.Join(troubles, "; ")})
}

// Confirm reads the file again, and takes all of it. A nil File does nothing.
func (f *File) Confirm() {
	if f != nil {
		f.watcher.Poke()
	}
}

// Find returns the token that has a secret, or nil. A nil File has none.
func (f *File) Find(secret string) *Token {
	if f == nil {
		return nil
	}
	return f.current.Load().tokens[hashOf(secret)]
}

// Person returns the entry of an email address, or nil. A nil File has none.
func (f *File) Person(email string) *Token {
	email, ok := parseEmail(email)
	if f == nil || !ok {
		return nil
	}
	if entry := f.current.Load().tokens.find(key{email: email}); entry != nil && entry.Access != 0 {
		return entry
	}
	return nil
}

// Degraded says what is faulty or held back, or returns "".
func (f *File) Degraded() string {
	if f == nil {
		return ""
	}
	return f.current.Load().trouble
}
