-- +goose Up

-- One row, locked by every write. That makes revisions commit in order, which a
-- sequence does not: a reader that has seen 2 would never see a late 1.
CREATE TABLE turnout_counter (
    one              boolean PRIMARY KEY DEFAULT true CHECK (one),
    revision         bigint NOT NULL DEFAULT 0,
    pruned_through   bigint NOT NULL DEFAULT 0,
    domains_revision bigint NOT NULL DEFAULT 0
);
INSERT INTO turnout_counter DEFAULT VALUES;

-- Any update of this row starts a new epoch, and every POP drops its caches.
CREATE TABLE turnout_epoch (
    one   boolean PRIMARY KEY DEFAULT true CHECK (one),
    value uuid NOT NULL DEFAULT gen_random_uuid()
);
INSERT INTO turnout_epoch DEFAULT VALUES;

-- The epoch is made of what a restore changes: a dump gives the row a new
-- transaction and table, a copy a new database, and a recovery a new timeline.
CREATE VIEW turnout_head AS
SELECT c.revision, c.pruned_through, c.domains_revision,
       left(md5(concat_ws(' ', e.value, e.xmin, e.tableoid,
           (SELECT oid FROM pg_database WHERE datname = current_database()),
           left(pg_walfile_name(pg_current_wal_lsn()), 8))), 16) AS epoch
FROM turnout_counter c, turnout_epoch e
LIMIT 1; -- or the planner expects millions of rows, and compiles each lookup for 200 ms

-- domain is '' for a link that answers on any host. spec is JSON, kept as text
-- so that digest stays the digest of its bytes.
CREATE TABLE turnout_links (
    domain     text COLLATE "C" NOT NULL,
    slug       text COLLATE "C" NOT NULL,
    spec       text NOT NULL,
    digest     text NOT NULL,
    aliases    text[] NOT NULL,
    prewarm    boolean NOT NULL,
    owner      text NOT NULL,
    revision   bigint NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (domain, slug)
);
CREATE INDEX turnout_links_prewarm ON turnout_links (domain, slug) WHERE prewarm;

-- Each slug and alias (name), under its folded form (key).
CREATE TABLE turnout_names (
    domain text COLLATE "C" NOT NULL,
    key    text COLLATE "C" NOT NULL,
    name   text COLLATE "C" NOT NULL,
    slug   text COLLATE "C" NOT NULL,
    PRIMARY KEY (domain, key, name)
);

CREATE TABLE turnout_domains (name text COLLATE "C" PRIMARY KEY);

-- The feed: each key's last change. Rows are pruned only once their key is gone.
CREATE TABLE turnout_changes (
    domain     text COLLATE "C" NOT NULL,
    key        text COLLATE "C" NOT NULL,
    revision   bigint NOT NULL,
    warm       boolean NOT NULL,
    deleted_at timestamptz,
    PRIMARY KEY (domain, key)
);
CREATE INDEX turnout_changes_order ON turnout_changes (revision, domain, key);
CREATE INDEX turnout_changes_deleted ON turnout_changes (deleted_at) WHERE deleted_at IS NOT NULL;

CREATE TABLE turnout_processes (
    id       text PRIMARY KEY,
    pop      text NOT NULL,
    epoch    text NOT NULL,
    revision bigint NOT NULL,
    seen_at  timestamptz NOT NULL
);
