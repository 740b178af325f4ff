-- +goose Up

-- The defaults let an origin of the first release go on writing beside a newer one.
ALTER TABLE turnout_links ADD COLUMN edited_by text NOT NULL DEFAULT '';
ALTER TABLE turnout_processes ADD COLUMN abilities text NOT NULL DEFAULT '';

-- The links with a test that may be answered by another link.
CREATE INDEX turnout_links_routed_tests ON turnout_links (domain, slug)
    WHERE spec LIKE '%"request":{"host"%' OR spec LIKE '%"request":{"path"%';

-- counts has an entry for each domain that the revision touched.
CREATE TABLE turnout_revisions (
    revision bigint PRIMARY KEY,
    made_at  timestamptz NOT NULL,
    author   text NOT NULL,
    message  text NOT NULL,
    kind     text NOT NULL,
    reverts  bigint NOT NULL,
    counts   jsonb NOT NULL
);
CREATE INDEX turnout_revisions_age ON turnout_revisions (made_at);

-- What each revision did to each link. An owner is '' where there was no link.
-- Only the replaced spec is kept, so no spec is stored twice.
CREATE TABLE turnout_history (
    revision      bigint NOT NULL,
    domain        text COLLATE "C" NOT NULL,
    slug          text COLLATE "C" NOT NULL,
    old_owner     text NOT NULL,
    old_digest    text NOT NULL,
    old_edited_by text NOT NULL,
    new_owner     text NOT NULL,
    new_digest    text NOT NULL,
    new_edited_by text NOT NULL,
    old_spec      text,
    PRIMARY KEY (revision, domain, slug)
);
CREATE INDEX turnout_history_link ON turnout_history (slug, domain);

-- The answers to requests that had an idempotency key.
CREATE TABLE turnout_answers (
    key     text COLLATE "C" PRIMARY KEY,
    answer  bytea NOT NULL,
    made_at timestamptz NOT NULL DEFAULT now()
);
