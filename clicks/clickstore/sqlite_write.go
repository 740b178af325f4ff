package clickstore

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/base/diskroom"
	"github.com/turnout-edge/turnout/internal/base/sqlitefile"
)

const (
	// bytesPerClick is generous, since the log takes whole pages.
	bytesPerClick = 1 << 10
	// expiredAtOnce is how many links one transaction of Tidy goes through, since clicks wait for it.
	expiredAtOnce = 200
)

// adder is the statements of one Add.
type adder struct {
	findLink, addLink, addClick, count *sql.Stmt
	days                               dayChanges
	record                             []byte
}

func (f *file) Add(ctx context.Context, events []clicks.Event) error {
	if err := diskroom.Check(f.path, int64(len(events))*bytesPerClick); err != nil {
		return err
	}
	byLink := map[Link][]*clicks.Event{}
	for i := range events {
		link := Link{events[i].Domain, events[i].Slug}
		byLink[link] = append(byLink[link], &events[i])
	}
	return f.write(ctx, func(tx *sql.Tx) (err error) {
		// A context that can end would cost each statement a goroutine. The transaction still ends with it.
		ctx := context.WithoutCancel(ctx)
		a := adder{days: dayChanges{}}
		for statement, query := range map[**sql.Stmt]string{
			&a.findLink: "SELECT id FROM links WHERE slug = ? AND domain = ?",
			&a.addLink:  "INSERT INTO links VALUES (NULL, ?1, ?2, 0, ?3, ?3) RETURNING id",
			&a.addClick: "INSERT OR IGNORE INTO clicks VALUES (?, ?, ?, ?, ?)",
			&a.count:    "UPDATE links SET clicks = clicks + ?, first_at = min(first_at, ?), last_at = max(last_at, ?) WHERE id = ?",
		} {
			if *statement, err = tx.PrepareContext(ctx, query); err != nil { // closed with tx
				return err
			}
		}
		for link, events := range byLink {
			if err := a.add(ctx, link, events); err != nil {
				return err
			}
		}
		return a.days.store(ctx, tx)
	})
}

func (a *adder) add(ctx context.Context, link Link, events []*clicks.Event) error {
	first := events[0].Time.UnixMilli()
	last := first
	var id, people int64
	err := a.findLink.QueryRowContext(ctx, link.Slug, link.Domain).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		err = a.addLink.QueryRowContext(ctx, link.Slug, link.Domain, first).Scan(&id)
	}
	if err != nil {
		return err
	}
	for _, e := range events {
		at := e.Time.UnixMilli()
		first, last = min(first, at), max(last, at)
		a.record = appendRecord(a.record[:0], e)
		result, err := a.addClick.ExecContext(ctx, id, at, e.ID, e.Bot, a.record)
		if err != nil {
			return err
		}
		if added, _ := result.RowsAffected(); added > 0 && !e.Bot { // SQLite always knows
			people++
			a.days.add(e, 1)
		}
	}
	_, err = a.count.ExecContext(ctx, people, first, last, id)
	return err
}

func (f *file) Erase(ctx context.Context, link Link) error {
	err := f.write(ctx, func(tx *sql.Tx) error {
		days := dayChanges{}
		if err := recent(ctx, tx, link, -1, func(e *clicks.Event) { days.add(e, -1) }); err != nil {
			return err
		}
		if err := days.store(ctx, tx); err != nil {
			return err
		}
		var id int64
		err := tx.QueryRowContext(
			ctx,
			"DELETE FROM links WHERE slug = ? AND domain = ? RETURNING id",
			link.Slug,
			link.Domain,
		).Scan(
			&id,
		)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		const erase = "DELETE FROM clicks WHERE link = ?; " + sqlitefile.NoteErasure
		_, err = tx.ExecContext(ctx, erase, id)
		return err
	})
	if err != nil {
		return err
	}
	return sqlitefile.Scrub(ctx, f.writer, false)
}

func (f *file) Tidy(ctx context.Context, cutoff time.Time) error {
	midnight := cutoff.Truncate(24 * time.Hour).UnixMilli()
	for after, more := int64(0), !cutoff.IsZero(); more; {
		var ids []int64
		err := each(ctx, f.readers, func(rows *sql.Rows) error {
			err := rows.Scan(&after)
			ids = append(ids, after)
			return err
		}, "SELECT id FROM links WHERE id > ? AND first_at < ? ORDER BY id LIMIT ?", after, midnight, expiredAtOnce)
		if err == nil {
			err = f.write(ctx, func(tx *sql.Tx) error { return expire(ctx, tx, ids, midnight) })
		}
		if err != nil {
			return err
		}
		more = len(ids) == expiredAtOnce
	}
	if _, err := f.writer.ExecContext(ctx, "DELETE FROM days WHERE day < ?", dayNumber(cutoff)); err != nil {
		return err
	}
	return sqlitefile.Scrub(ctx, f.writer, true)
}

func expire(ctx context.Context, tx *sql.Tx, links []int64, before int64) error {
	for _, id := range links {
		_, err := tx.ExecContext(ctx, `
			UPDATE links SET first_at = ?2, clicks = clicks - (SELECT count(*) FROM clicks WHERE link = ?1 AND at < ?2 AND NOT bot)
			WHERE id = ?1;
			DELETE FROM clicks WHERE link = ?1 AND at < ?2;
			DELETE FROM links WHERE id = ?1 AND last_at < ?2`, id, before)
		if err != nil {
			return err
		}
	}
	return nil
}
