-- +goose Up

-- tests is a store.Tests.
ALTER TABLE turnout_links ADD COLUMN tests INTEGER NOT NULL DEFAULT 0;
UPDATE turnout_links SET tests = 1 + (instr(spec, '"request":{"host"') + instr(spec, '"request":{"path"') > 0)
    WHERE instr(spec, '"tests":[') > 0;
DROP INDEX turnout_links_routed_tests;
CREATE INDEX turnout_links_any_tests ON turnout_links (domain, slug) WHERE tests >= 1;
CREATE INDEX turnout_links_routed_tests ON turnout_links (domain, slug) WHERE tests >= 2;
CREATE INDEX turnout_links_owner ON turnout_links (owner, domain, slug);

-- The links that the API or a revert has written, or deleted, since their owner's apply did.
CREATE TABLE turnout_marks (
    domain  TEXT NOT NULL,
    slug    TEXT NOT NULL,
    owner   TEXT NOT NULL,
    author  TEXT NOT NULL,
    made_at INTEGER NOT NULL,
    PRIMARY KEY (domain, slug)
) STRICT, WITHOUT ROWID;

-- The history knows of deletions and reverts. With max(), SQLite takes the other columns from the newest row.
INSERT INTO turnout_marks
SELECT domain, slug, owner, author, made_at FROM (
    SELECT h.domain, h.slug, iif(h.new_owner IN ('', 'api'), h.old_owner, h.new_owner) AS owner,
           r.author, r.made_at, max(h.revision)
    FROM turnout_revisions r CROSS JOIN turnout_history h ON h.revision = r.revision
    WHERE r.kind IN ('edit', 'revert') AND (h.old_owner <> '' OR h.new_owner NOT IN ('', 'api'))
      AND NOT EXISTS (
          SELECT 1 FROM turnout_history later JOIN turnout_revisions USING (revision)
          WHERE later.domain = h.domain AND later.slug = h.slug AND later.revision > h.revision
            AND kind IN ('apply', 'restore'))
    GROUP BY h.domain, h.slug
);

-- The links know of edits that are older than the history.
INSERT OR IGNORE INTO turnout_marks
SELECT domain, slug, owner, edited_by, updated_at FROM turnout_links WHERE owner <> 'api' AND edited_by <> '';
