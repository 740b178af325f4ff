package service

import (
	"errors"
	"io"
	"net/http"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/internal/packed"
	"github.com/turnout-edge/turnout/origin/store"
)

// restoring is a backup that is being read.
type restoring struct {
	request *http.Request
	body    *lines
	header  api.BackupHeader
	// scope is the domains that the restore replaces.
	scope store.Scope
	marks packed.List[store.Mark]
	// read counts the lines so far.
	read api.BackupEnd
}

func (s *Service) restore(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	job, err := s.newWrite(r, api.KindRestore)
	if err != nil {
		return err
	}
	backup := &restoring{request: r, body: newLines(transform.NewReader(r.Body, unicode.BOMOverride(transform.Nop)))}
	if err := backup.readHeader(); err != nil {
		return err
	}
	wanted, err := s.gather(job, true, backup.readLines)
	if err != nil {
		return err
	}
	specs := queryOf(r).on("specs")
	return s.putBack(ctx, w, job, specs, func(tx store.Tx) error {
		for batch := range wanted.Drain() {
			existing, err := tx.Links(ctx, idsOf(batch), specs)
			if err != nil {
				return err
			}
			for _, op := range batch {
				job.replace(existing[op.ID], op.Draft)
			}
		}
		for link, err := range store.EachLink(ctx, tx, store.Filter{Scope: backup.scope, Specs: specs}) {
			if err != nil {
				return err
			}
			if !wanted.ids.has(link.ID) {
				job.replace(&link, nil)
			}
		}
		wanted.ids = nil // frees it
		return replaceMarks(ctx, tx, backup.scope, &backup.marks)
	})
}

func (b *restoring) readHeader() error {
	var line api.BackupLine
	if _, err := next(b.body, &line); err != nil || line.Backup == nil {
		return refusal(http.StatusBadRequest,
			"this is not a backup, which export --backup writes; a link file is stored with a plain apply")
	}
	b.header = *line.Backup
	if b.header.Format != api.BackupFormat {
		return refusal(http.StatusBadRequest, "the backup has format %d, and this origin reads format %d; upgrade it",
			b.header.Format, api.BackupFormat)
	}
	b.scope = callerOf(b.request).Scope
	if b.header.Domains != nil {
		b.scope = b.header.Domains
	}
	for _, domain := range b.scope {
		if !store.ValidText(domain) {
			return refusal(http.StatusBadRequest, "the backup is damaged: its domains are not text")
		}
		if err := allow(b.request, domain); err != nil {
			return err
		}
	}
	return nil
}

func (b *restoring) damaged(how string) error {
	return refusal(http.StatusBadRequest, "the backup is damaged at line %d: %s", b.read.Links+b.read.Marks+2, how)
}

func (b *restoring) readLines(into *operations) error {
	marked := idSet{}
	for {
		var line api.BackupLine
		more, err := next(b.body, &line)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF) || err == nil && !more:
			return b.damaged("it was cut short")
		case b.body.broken != nil:
			return unreadable(err)
		case err != nil:
			return b.damaged("the line is not JSON as export --backup writes it")
		case line.End != nil && *line.End != b.read:
			return b.damaged("it does not have as many links and marks as its last line says")
		case line.End != nil:
			if more, err := next(b.body, &line); more || err != nil {
				return b.damaged("something follows its end")
			}
			return nil
		case line.Mark != nil:
			err = b.takeMark(line, marked)
		default:
			err = b.takeLink(line, into)
		}
		if err != nil {
			return err
		}
	}
}

func (b *restoring) takeMark(line api.BackupLine, marked idSet) error {
	id, err := b.idOf(line)
	if err != nil {
		return err
	}
	if line.Link != nil || marked.has(id) || line.Mark.Owner == "" || notName(line.Mark.Owner) ||
		notName(line.Mark.Author) {
		return b.damaged("a mark is given once, on a line of its own, with an owner and an author")
	}
	marked.add(id)
	b.marks.Add(store.Mark{ID: id, Mark: *line.Mark}, 0)
	b.read.Marks++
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
	into.add(operation{ID: id}, &api.Version{Owner: line.Owner, EditedBy: line.EditedBy, Link: line.Link})
	if !b.header.Marks && line.Owner != api.Owner && line.EditedBy != "" {
		b.marks.Add(store.Mark{ID: id, Mark: api.Mark{Owner: line.Owner, Author: line.EditedBy, Time: b.header.Time}}, 0)
	}
	b.read.Links++
	return nil
}

func (b *restoring) idOf(line api.BackupLine) (store.ID, error) {
	written := api.ID{Domain: line.Domain, Slug: line.Slug}
	id, err := parseID(b.request, written, written.IsPattern())
	if err == nil && !b.scope.Has(id.Domain) {
		err = b.damaged("the link is outside the domains that its first line names")
	}
	return id, err
}
