-- +goose Up

-- The texts that a search looks in. Migration 7 fills them in.
ALTER TABLE turnout_links
    ADD COLUMN created_at timestamptz,
    ADD COLUMN text_lines text NOT NULL DEFAULT '',
    ADD COLUMN tag_lines  text NOT NULL DEFAULT '';

-- A row outlasts its link, so that no deletion and restore lifts a block or brings visits back.
CREATE TABLE turnout_states (
    domain  text COLLATE "C" NOT NULL,
    slug    text COLLATE "C" NOT NULL,
    blocked boolean NOT NULL,
    visits  bigint NOT NULL,
    PRIMARY KEY (domain, slug)
);

CREATE TABLE turnout_erasures (
    hash     text COLLATE "C" NOT NULL,
    domain   text NOT NULL,
    made_at  timestamptz NOT NULL,
    revision bigint NOT NULL,
    PRIMARY KEY (hash, domain)
);

-- So that a link which a revert brings back is as old as it was.
ALTER TABLE turnout_history ADD COLUMN old_created_at timestamptz;
