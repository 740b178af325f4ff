package service

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
)

// Backup writes the links and marks of a domain or, for nil, all that the caller may see.
func (s *Service) Backup(ctx context.Context, caller Caller, domain *string, w io.Writer) error {
	scope, err := caller.readScope(domain)
	if err != nil {
		return err
	}
	select {
	case s.backups <- struct{}{}:
		defer func() { <-s.backups }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.Store.Read(ctx, func(view store.Reader) error { return writeBackup(ctx, w, view, scope) })
}

func writeBackup(ctx context.Context, w io.Writer, view store.Reader, scope store.Scope) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	out := json.NewEncoder(buffered)
	out.SetEscapeHTML(false)
	header := api.BackupHeader{
		Format: api.BackupFormat, Revision: view.Head().Revision, Time: now(), Domains: scope, Marks: true,
	}
	if err := out.Encode(api.BackupLine{Backup: &header}); err != nil {
		return err
	}
	var end api.BackupEnd
	for l, err := range store.EachLink(ctx, view, store.Filter{Scope: scope, Specs: true}) {
		if err != nil {
			return err
		}
		line := api.BackupLine{Domain: l.Domain, Slug: l.Slug, Owner: l.Owner, EditedBy: l.EditedBy, Link: l.Spec}
		if err := out.Encode(line); err != nil {
			return err
		}
		end.Links++
	}
	for m, err := range store.EachMark(ctx, view, store.MarkFilter{Scope: scope}) {
		if err != nil {
			return err
		}
		if err := out.Encode(api.BackupLine{Domain: m.Domain, Slug: m.Slug, Mark: &m.Mark}); err != nil {
			return err
		}
		end.Marks++
	}
	return errors.Join(out.Encode(api.BackupLine{End: &end}), buffered.Flush())
}
