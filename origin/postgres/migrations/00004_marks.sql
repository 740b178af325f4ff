-- +goose Up

-- tests is a store.Tests.
ALTER TABLE turnout_links ADD COLUMN tests smallint NOT NULL DEFAULT 0;
DROP INDEX turnout_links_routed_tests;
UPDATE turnout_links SET tests = 1 + (spec LIKE '%"request":{"host"%' OR spec LIKE '%"request":{"path"%')::int
    WHERE spec LIKE '%"tests":[%';
-- Without a default, an origin that would leave no marks can no longer write links.
ALTER TABLE turnout_links ALTER COLUMN tests DROP DEFAULT;
CREATE INDEX turnout_links_any_tests ON turnout_links (domain, slug) WHERE tests >= 1;
CREATE INDEX turnout_links_routed_tests ON turnout_links (domain, slug) WHERE tests >= 2;
CREATE INDEX turnout_links_owner ON turnout_links (owner, domain, slug);

-- The links that the API or a revert has written, or deleted, since their owner's apply did.
CREATE TABLE turnout_marks (
    domain  text COLLATE "C" NOT NULL,
    slug    text COLLATE "C" NOT NULL,
    owner   text NOT NULL,
    author  text NOT NULL,
    made_at timestamptz NOT NULL,
    PRIMARY KEY (domain, slug)
);

-- The history knows of deletions and reverts.
INSERT INTO turnout_marks
SELECT DISTINCT ON (h.domain, h.slug) h.domain, h.slug,
       CASE WHEN h.new_owner IN ('', 'api') THEN h.old_owner ELSE h.new_owner END, r.author, r.made_at
FROM turnout_revisions r JOIN turnout_history h USING (revision)
WHERE r.kind IN ('edit', 'revert') AND (h.old_owner <> '' OR h.new_owner NOT IN ('', 'api'))
  AND NOT EXISTS (
      SELECT FROM turnout_history later JOIN turnout_revisions l USING (revision)
      WHERE later.domain = h.domain AND later.slug = h.slug AND later.revision > h.revision
        AND l.kind IN ('apply', 'restore'))
ORDER BY h.domain, h.slug, h.revision DESC;

-- The links know of edits that are older than the history.
INSERT INTO turnout_marks
SELECT domain, slug, owner, edited_by, updated_at FROM turnout_links WHERE owner <> 'api' AND edited_by <> ''
ON CONFLICT DO NOTHING;
