-- +goose Up

-- Times are microseconds since 1970. Text compares by its bytes.

-- One row. A change of epoch makes every POP drop its caches.
CREATE TABLE turnout_head (
    one              INTEGER PRIMARY KEY CHECK (one = 1),
    epoch            TEXT NOT NULL,
    revision         INTEGER NOT NULL,
    pruned_through   INTEGER NOT NULL,
    domains_revision INTEGER NOT NULL
) STRICT;
INSERT INTO turnout_head VALUES (1, lower(hex(randomblob(8))), 0, 0, 0);

-- domain is '' for a link that answers on any host. aliases and spec are JSON.
-- spec comes last, so that the other columns can be read without it.
CREATE TABLE turnout_links (
    domain     TEXT NOT NULL,
    slug       TEXT NOT NULL,
    digest     TEXT NOT NULL,
    aliases    TEXT NOT NULL,
    prewarm    INTEGER NOT NULL,
    owner      TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    edited_by  TEXT NOT NULL,
    spec       TEXT NOT NULL,
    PRIMARY KEY (domain, slug)
) STRICT;
CREATE INDEX turnout_links_prewarm ON turnout_links (domain, slug) WHERE prewarm;

-- The links with a test that may be answered by another link.
CREATE INDEX turnout_links_routed_tests ON turnout_links (domain, slug)
    WHERE instr(spec, '"request":{"host"') + instr(spec, '"request":{"path"') > 0;

-- Each slug and alias (name), under the key that a lookup finds it by.
CREATE TABLE turnout_names (
    domain TEXT NOT NULL,
    key    TEXT NOT NULL,
    name   TEXT NOT NULL,
    slug   TEXT NOT NULL,
    PRIMARY KEY (domain, key, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE turnout_domains (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The feed: each key's last change. Rows are pruned only once their key is gone.
CREATE TABLE turnout_changes (
    domain     TEXT NOT NULL,
    key        TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    warm       INTEGER NOT NULL,
    deleted_at INTEGER,
    PRIMARY KEY (domain, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX turnout_changes_order ON turnout_changes (revision, domain, key, warm);
CREATE INDEX turnout_changes_deleted ON turnout_changes (deleted_at) WHERE deleted_at IS NOT NULL;

-- counts is JSON, with an entry for each domain that the revision touched.
CREATE TABLE turnout_revisions (
    revision INTEGER PRIMARY KEY,
    made_at  INTEGER NOT NULL,
    author   TEXT NOT NULL,
    message  TEXT NOT NULL,
    kind     TEXT NOT NULL,
    reverts  INTEGER NOT NULL,
    counts   TEXT NOT NULL
) STRICT;
CREATE INDEX turnout_revisions_age ON turnout_revisions (made_at);

-- What each revision did to each link. An owner is '' where there was no link.
-- Only the replaced spec is kept, so no spec is stored twice.
CREATE TABLE turnout_history (
    revision      INTEGER NOT NULL,
    domain        TEXT NOT NULL,
    slug          TEXT NOT NULL,
    old_owner     TEXT NOT NULL,
    old_digest    TEXT NOT NULL,
    old_edited_by TEXT NOT NULL,
    new_owner     TEXT NOT NULL,
    new_digest    TEXT NOT NULL,
    new_edited_by TEXT NOT NULL,
    old_spec      TEXT,
    PRIMARY KEY (revision DESC, domain, slug)
) STRICT;
CREATE INDEX turnout_history_link ON turnout_history (domain, slug, revision);

-- The answers to requests that had an idempotency key.
CREATE TABLE turnout_answers (
    key     TEXT PRIMARY KEY,
    made_at INTEGER NOT NULL,
    answer  BLOB NOT NULL
) STRICT;
