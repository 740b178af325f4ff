-- +goose Up

-- The files that POPs share: certificates, their keys and orders, and the keys of session tickets.
CREATE TABLE turnout_secrets (
    path  text COLLATE "C" PRIMARY KEY,
    value bytea NOT NULL
);

CREATE TABLE turnout_leases (
    name    text PRIMARY KEY,
    holder  text NOT NULL,
    ends_at timestamptz NOT NULL
);
