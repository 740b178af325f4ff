-- +goose Up

ALTER TABLE turnout_links ALTER COLUMN created_at SET NOT NULL;
CREATE INDEX turnout_links_created ON turnout_links (created_at, domain, slug);

-- Without the extension, or the right to add it, a search reads every link.
-- +goose StatementBegin
DO $$
BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    CREATE INDEX turnout_links_search ON turnout_links USING gin (text_lines gin_trgm_ops, tag_lines gin_trgm_ops);
EXCEPTION WHEN OTHERS THEN
    RAISE NOTICE 'searches have no index: %', SQLERRM;
END $$;
-- +goose StatementEnd
