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

// Backup writes all that is stored of a domain or, for nil, all that the caller may see.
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
		line := api.BackupLine{Domain: l.Domain, Slug: l.Slug, Owner: l.Owner, EditedBy: l.EditedBy,
			Created: l.CreatedAt.UTC(), Link: l.Spec}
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
	if err := writeStates(ctx, out, view, scope, &end); err != nil {
		return err
	}
	return errors.Join(out.Encode(api.BackupLine{End: &end}), buffered.Flush())
}

// writeStates writes the blocks, counts of visits and erasures.
func writeStates(
	ctx context.Context,
	out *json.Encoder,
	view store.Reader,
	scope store.Scope,
	end *api.BackupEnd,
) error {
	for s, err := range store.EachState(ctx, view, scope) {
		if err != nil {
			return err
		}
		if err := out.Encode(api.BackupLine{Domain: s.Domain, Slug: s.Slug, State: &s.Standing}); err != nil {
			return err
		}
		end.States++
	}
	erasures, err := view.Erasures(ctx, nil)
	for _, e := range erasures {
		if err == nil && scope.Has(e.Domain) {
			err = out.Encode(api.BackupLine{Domain: e.Domain, Erased: &e.Erasure})
			end.Erasures++
		}
	}
	return err
}
