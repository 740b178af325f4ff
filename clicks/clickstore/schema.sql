-- Times are milliseconds since 1970. clicks leaves bots out.
CREATE TABLE IF NOT EXISTS links (
    id       INTEGER PRIMARY KEY,
    slug     TEXT NOT NULL,
    domain   TEXT NOT NULL,
    clicks   INTEGER NOT NULL,
    first_at INTEGER NOT NULL,
    last_at  INTEGER NOT NULL,
    UNIQUE (slug, domain)
) STRICT;
CREATE INDEX IF NOT EXISTS links_most_clicked ON links (-clicks, domain, slug);

-- A link's clicks lie together, in order of time. One that comes twice has the same key.
CREATE TABLE IF NOT EXISTS clicks (
    link   INTEGER NOT NULL,
    at     INTEGER NOT NULL,
    id     TEXT NOT NULL,
    bot    INTEGER NOT NULL,
    record BLOB NOT NULL,
    PRIMARY KEY (link, at, id)
) STRICT, WITHOUT ROWID;

-- People's clicks on each UTC day since 1970. A click counts under the tag '', and under each of its own.
CREATE TABLE IF NOT EXISTS days (
    tag    TEXT NOT NULL,
    day    INTEGER NOT NULL,
    domain TEXT NOT NULL,
    clicks INTEGER NOT NULL,
    PRIMARY KEY (tag, day, domain)
) STRICT, WITHOUT ROWID;

PRAGMA user_version = 1;
