package sqlite

import (
	"cmp"
	"context"
	"iter"

	"github.com/turnout-edge/turnout/origin/store"
)

func (t *transaction) Apply(ctx context.Context, note store.Note, batches iter.Seq[[]store.Edit]) error {
	return store.Apply(ctx, t, t.head.Revision+1, note, batches)
}

func (t *transaction) Store(ctx context.Context, delta store.Delta) error {
	if err := t.keepHistory(ctx, delta); err != nil {
		return err
	}
	if err := t.addNames(ctx, delta.AddedNames); err != nil {
		return err
	}
	if err := t.replaceLinks(ctx, delta.RemovedLinks, delta.AddedLinks); err != nil {
		return err
	}
	return t.announce(ctx, delta)
}

func (t *transaction) Conclude(ctx context.Context, revision store.Revision) error {
	t.head.Revision = revision.Number
	if err := t.keepRevision(ctx, revision); err != nil {
		return err
	}
	for domain := range revision.Counts {
		if err := t.listDomain(ctx, domain); err != nil {
			return err
		}
	}
	return t.exec(ctx, "UPDATE turnout_head SET revision = ?, domains_revision = ?",
		t.head.Revision, t.head.DomainsRevision)
}

const named = " FROM turnout_names WHERE domain = ? AND key = ? AND name = ?"

func (t *transaction) RemoveNames(ctx context.Context, names []store.Name) error {
	for _, name := range names {
		if err := t.exec(ctx, "DELETE"+named, name.Key.Domain, name.Key.Slug, name.Written); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) addNames(ctx context.Context, names []store.Name) error {
	for _, name := range names {
		inserted, err := t.count(ctx, "INSERT INTO turnout_names VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
			name.Key.Domain, name.Key.Slug, name.Written, name.LinkSlug)
		if err != nil {
			return err
		}
		if inserted == 1 {
			continue
		}
		other, err := first[string](ctx, t, "SELECT slug"+named, name.Key.Domain, name.Key.Slug, name.Written)
		if err != nil {
			return err
		}
		return store.ClashError{Domain: name.Key.Domain, Name: name.Written, Slug: name.LinkSlug, Other: other}
	}
	return nil
}

func (t *transaction) replaceLinks(ctx context.Context, removed []store.ID, written []*store.Link) error {
	if len(removed) > 0 {
		ids, err := collect(
			ctx,
			t,
			scanValue[int64],
			"DELETE FROM turnout_links"+withGivenIDs+" RETURNING id",
			jsonIDs(removed),
		)
		if err != nil {
			return err
		}
		if err := t.exec(
			ctx,
			"DELETE FROM turnout_search WHERE rowid IN (SELECT value FROM json_each(?))",
			jsonList(ids),
		); err != nil {
			return err
		}
	}
	for i, l := range written {
		terms := store.TermsOf(l.Slug, l.Spec)
		err := t.exec(ctx, "INSERT INTO turnout_links VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			l.Domain, l.Slug, l.Digest, jsonList(l.Aliases), l.Prewarm, l.Owner, l.Revision, l.UpdatedAt.UnixMicro(),
			l.CreatedAt.UnixMicro(), l.EditedBy, l.Tests, terms.Tags, terms.Text, string(l.Spec))
		if err != nil {
			return err
		}
		if i == 0 {
			id, err := first[int64](ctx, t, "SELECT last_insert_rowid()")
			if err != nil {
				return err
			}
			t.unindexed = min(cmp.Or(t.unindexed, id), id)
		}
	}
	return nil
}

// announce puts the keys in the feed. An earlier batch of the revision may have put one there already.
func (t *transaction) announce(ctx context.Context, delta store.Delta) error {
	for key, warm := range delta.Keys {
		err := t.exec(ctx, `
			INSERT INTO turnout_changes
			VALUES (?1, ?2, ?3, ?4, iif(EXISTS (SELECT 1 FROM turnout_names WHERE domain = ?1 AND key = ?2), NULL, ?5))
			ON CONFLICT DO UPDATE SET warm = ?4 OR warm AND revision = ?3, revision = ?3, deleted_at = excluded.deleted_at`,
			key.Domain, key.Slug, delta.Revision, warm, ago(0))
		if err != nil {
			return err
		}
	}
	return nil
}

// listDomain keeps a domain in turnout_domains for as long as it has links.
func (t *transaction) listDomain(ctx context.Context, domain string) error {
	if domain == "" {
		return nil
	}
	used, err := first[bool](ctx, t, "SELECT true FROM turnout_links WHERE domain = ? LIMIT 1", domain)
	if err != nil {
		return err
	}
	statement := "DELETE FROM turnout_domains WHERE name = ?"
	if used {
		statement = "INSERT INTO turnout_domains VALUES (?) ON CONFLICT DO NOTHING"
	}
	changed, err := t.count(ctx, statement, domain)
	if changed > 0 {
		t.head.DomainsRevision = t.head.Revision
	}
	return err
}
