-- +goose Up

-- The links gain an id, which the index of searches needs, and the texts that it is of. Migration 4 fills those in.
CREATE TABLE turnout_new_links (
    id         INTEGER PRIMARY KEY,
    domain     TEXT NOT NULL,
    slug       TEXT NOT NULL,
    digest     TEXT NOT NULL,
    aliases    TEXT NOT NULL,
    prewarm    INTEGER NOT NULL,
    owner      TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    edited_by  TEXT NOT NULL,
    tests      INTEGER NOT NULL,
    tag_lines  TEXT NOT NULL,
    text_lines TEXT NOT NULL,
    spec       TEXT NOT NULL
) STRICT;

-- A link was created when the history last saw it added, and otherwise no later than its last change.
INSERT INTO turnout_new_links
SELECT NULL, domain, slug, digest, aliases, prewarm, owner, revision, updated_at,
       min(updated_at, coalesce((
           SELECT made_at FROM turnout_history h JOIN turnout_revisions USING (revision)
           WHERE h.domain = l.domain AND h.slug = l.slug AND h.old_owner = '' ORDER BY revision DESC LIMIT 1
       ), updated_at)),
       edited_by, tests, '', '', spec
FROM turnout_links l;
DROP TABLE turnout_links;
ALTER TABLE turnout_new_links RENAME TO turnout_links;

CREATE UNIQUE INDEX turnout_links_name ON turnout_links (domain, slug);
CREATE INDEX turnout_links_prewarm ON turnout_links (domain, slug) WHERE prewarm;
CREATE INDEX turnout_links_any_tests ON turnout_links (domain, slug) WHERE tests >= 1;
CREATE INDEX turnout_links_routed_tests ON turnout_links (domain, slug) WHERE tests >= 2;
CREATE INDEX turnout_links_owner ON turnout_links (owner, domain, slug);
CREATE INDEX turnout_links_created ON turnout_links (created_at, domain, slug);

-- Says which links have each run of three characters. It holds no text of its own.
CREATE VIRTUAL TABLE turnout_search USING fts5(
    lines, content = '', contentless_delete = 1, detail = none, tokenize = 'trigram case_sensitive 1'
);

-- A row outlasts its link, so that no deletion and restore lifts a block or brings visits back.
CREATE TABLE turnout_states (
    domain  TEXT NOT NULL,
    slug    TEXT NOT NULL,
    blocked INTEGER NOT NULL,
    visits  INTEGER NOT NULL,
    PRIMARY KEY (domain, slug)
) STRICT, WITHOUT ROWID;

CREATE TABLE turnout_erasures (
    hash     TEXT NOT NULL,
    domain   TEXT NOT NULL,
    made_at  INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (hash, domain)
) STRICT, WITHOUT ROWID;

-- So that a link which a revert brings back is as old as it was.
ALTER TABLE turnout_history ADD COLUMN old_created_at INTEGER;
