package service

import (
	"cmp"
	"encoding/hex"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/packed"
	"github.com/turnout-edge/turnout/origin/store"
)

// restoring is a backup that is being read.
type restoring struct {
	caller Caller
	// header is nil before the first line, and ended set after the last.
	header *api.BackupHeader
	ended  bool
	marked idSet
	// scope is the domains that the restore replaces.
	scope    store.Scope
	marks    packed.List[store.Mark]
	states   packed.List[store.State]
	erasures []store.Erasure
	// read counts the lines so far.
	read api.BackupEnd
}

var errNoBackup = api.Refusal(api.BadRequest,
	"this is not a backup, which export --backup writes; a link file is stored with a plain apply")

func (b *restoring) takeHeader(header *api.BackupHeader) error {
	if header == nil {
		return errNoBackup
	}
	b.header = header
	if b.header.Format != api.BackupFormat {
		return api.Refusal(api.BadRequest, "the backup has format %d, and this origin reads format %d; upgrade it",
			b.header.Format, api.BackupFormat)
	}
	b.scope = b.caller.Scope
	if b.header.Domains != nil {
		b.scope = b.header.Domains
	}
	for _, domain := range b.scope {
		if !store.ValidText(domain) {
			return api.Refusal(api.BadRequest, "the backup is damaged: its domains are not text")
		}
		if err := b.caller.allow(domain); err != nil {
			return err
		}
	}
	return nil
}

func (b *restoring) damaged(how string) error {
	return api.Refusal(
		api.BadRequest,
		"the backup is damaged at line %d: %s",
		b.read.Links+b.read.Marks+b.read.States+b.read.Erasures+2,
		how,
	)
}

func (b *restoring) readLines(lines iter.Seq2[api.BackupLine, error], into *operations) error {
	for line, err := range lines {
		switch {
		case b.ended:
			err = b.damaged("something follows its end")
		case err != nil:
			err = b.unreadable(err)
		case b.header == nil:
			err = b.takeHeader(line.Backup)
		case line.End != nil && *line.End != b.read:
			err = b.damaged("it does not have as many lines of each kind as its last line says")
		case line.End != nil:
			b.ended = true
		case line.Mark != nil:
			err = b.takeMark(line)
		case line.State != nil:
			err = b.takeState(line)
		case line.Erased != nil:
			err = b.takeErasure(line)
		default:
			err = b.takeLink(line, into)
		}
		if err != nil {
			return err
		}
	}
	if !b.ended {
		return b.unreadable(io.ErrUnexpectedEOF)
	}
	return nil
}

func (b *restoring) unreadable(err error) error {
	refused, isRefusal := errors.AsType[*api.Error](err)
	switch {
	case b.header == nil:
		return errNoBackup
	case isRefusal:
		return refused
	case errors.Is(err, io.ErrUnexpectedEOF):
		return b.damaged("it was cut short")
	}
	return b.damaged("the line is not JSON as export --backup writes it")
}

func (b *restoring) takeMark(line api.BackupLine) error {
	id, err := b.idOf(line)
	if err != nil {
		return err
	}
	if line.Link != nil || b.marked.has(id) || line.Mark.Owner == "" || notName(line.Mark.Owner) ||
		notName(line.Mark.Author) {
		return b.damaged("a mark is given once, on a line of its own, with an owner and an author")
	}
	b.marked.add(id)
	b.marks.Add(store.Mark{ID: id, Mark: *line.Mark}, 0)
	b.read.Marks++
	return nil
}

func (b *restoring) takeState(line api.BackupLine) error {
	id, err := b.idOf(line)
	if err != nil {
		return err
	}
	if line.Link != nil || line.State.Visits < 0 {
		return b.damaged("a state is on a line of its own, and its visits are 0 or more")
	}
	b.states.Add(store.State{ID: id, Standing: *line.State}, 0)
	b.read.States++
	return nil
}

func (b *restoring) takeErasure(line api.BackupLine) error {
	hash, err := hex.DecodeString(line.Erased.Hash)
	if err != nil || len(hash) != len(store.ID{}.Hash())/2 || line.Erased.Time.IsZero() || line.Link != nil {
		return b.damaged("an erasure is on a line of its own, with a hash and a time")
	}
	if !b.scope.Has(line.Domain) || !store.ValidText(line.Domain) {
		return b.damaged("the erasure is outside the domains that its first line names")
	}
	if line.Erased.Time.After(now()) {
		line.Erased.Time = now() // or it would outrank every later erasure, and hide every later link
	}
	b.erasures = append(b.erasures, store.Erasure{Domain: line.Domain, Erasure: *line.Erased})
	b.read.Erasures++
	return nil
}

func (b *restoring) takeLink(line api.BackupLine, into *operations) error {
	if line.Link == nil || line.Owner == "" || notName(line.Owner) || notName(line.EditedBy) {
		return b.damaged("a link has a slug, an owner and a link")
	}
	id, err := b.idOf(line)
	if err != nil {
		return err
	}
	into.add(
		operation{ID: id, created: cmp.Or(line.Created, b.header.Time).Truncate(time.Microsecond)},
		&api.Version{Owner: line.Owner, EditedBy: line.EditedBy, Link: line.Link},
	)
	if !b.header.Marks && line.Owner != api.Owner && line.EditedBy != "" {
		b.marks.Add(store.Mark{ID: id, Mark: api.Mark{Owner: line.Owner, Author: line.EditedBy, Time: b.header.Time}}, 0)
	}
	b.read.Links++
	return nil
}

func (b *restoring) idOf(line api.BackupLine) (store.ID, error) {
	written := api.ID{Domain: line.Domain, Slug: line.Slug}
	id, err := b.caller.parseID(written, written.IsPattern())
	if err == nil && !b.scope.Has(id.Domain) {
		err = b.damaged("the link is outside the domains that its first line names")
	}
	return id, err
}
