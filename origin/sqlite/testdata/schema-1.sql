PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE turnout_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO turnout_migrations VALUES(1,0,1,'2026-12-29 22:40:20');
INSERT INTO turnout_migrations VALUES(2,1,1,'2026-12-29 22:40:20');
CREATE TABLE turnout_head (
    one              INTEGER PRIMARY KEY CHECK (one = 1),
    epoch            TEXT NOT NULL,
    revision         INTEGER NOT NULL,
    pruned_through   INTEGER NOT NULL,
    domains_revision INTEGER NOT NULL
) STRICT;
INSERT INTO turnout_head VALUES(1,'45d3818ea6d384a9',13,0,1);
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
INSERT INTO turnout_links VALUES('go.example.com','routed','8276060f392ac7bea6202882c5cdd4f4','null',0,'files',1,1798584022572908,'','{"to":"https://example.com/r","tests":[{"request":{"path":"/get"},"expect":{"to":"https://example.com/app"}}]}');
INSERT INTO turnout_links VALUES('go.example.com','overwritten','5a14d0cb69e821ce7e4c97fe32017efa','null',0,'files',3,1798584022619070,'','{"to":"https://example.com/overwritten"}');
INSERT INTO turnout_links VALUES('go.example.com','reverted','b5e12c830949a57ae359d896f2d1a5e8','null',0,'files',5,1798584022664214,'','{"to":"https://example.com/one"}');
INSERT INTO turnout_links VALUES('go.example.com','edited','dee2ef9f3953d74fb747ef63cd01612c','null',0,'files',6,1798584022678672,'support','{"to":"https://example.com/edited","disabled":true}');
INSERT INTO turnout_links VALUES('go.example.com','remade','e6e468b413caa4bbc1263394d5cd3aa6','null',0,'api',9,1798584022724299,'support','{"to":"https://example.com/new"}');
INSERT INTO turnout_links VALUES('go.example.com','own','475f51333ddbc824df6c5e2350068041','null',0,'api',10,1798584022740144,'support','{"to":"https://example.com/own"}');
INSERT INTO turnout_links VALUES('go.example.com','App','5a377210e76fb9a4bcc5fda277713330','["get"]',0,'files',13,1798584022572985,'','{"to":"https://example.com/app","aliases":["get"],"tests":[{"expect":{"to":"https://example.com/app"}}]}');
CREATE TABLE turnout_names (
    domain TEXT NOT NULL,
    key    TEXT NOT NULL,
    name   TEXT NOT NULL,
    slug   TEXT NOT NULL,
    PRIMARY KEY (domain, key, name)
) STRICT, WITHOUT ROWID;
INSERT INTO turnout_names VALUES('go.example.com','app','App','App');
INSERT INTO turnout_names VALUES('go.example.com','edited','edited','edited');
INSERT INTO turnout_names VALUES('go.example.com','get','get','App');
INSERT INTO turnout_names VALUES('go.example.com','overwritten','overwritten','overwritten');
INSERT INTO turnout_names VALUES('go.example.com','own','own','own');
INSERT INTO turnout_names VALUES('go.example.com','remade','remade','remade');
INSERT INTO turnout_names VALUES('go.example.com','reverted','reverted','reverted');
INSERT INTO turnout_names VALUES('go.example.com','routed','routed','routed');
CREATE TABLE turnout_domains (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO turnout_domains VALUES('go.example.com');
CREATE TABLE turnout_changes (
    domain     TEXT NOT NULL,
    key        TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    warm       INTEGER NOT NULL,
    deleted_at INTEGER,
    PRIMARY KEY (domain, key)
) STRICT, WITHOUT ROWID;
INSERT INTO turnout_changes VALUES('go.example.com','app',13,0,NULL);
INSERT INTO turnout_changes VALUES('go.example.com','brief',12,0,1798584022768335);
INSERT INTO turnout_changes VALUES('go.example.com','deleted',7,0,1798584022692501);
INSERT INTO turnout_changes VALUES('go.example.com','edited',6,0,NULL);
INSERT INTO turnout_changes VALUES('go.example.com','get',13,0,NULL);
INSERT INTO turnout_changes VALUES('go.example.com','overwritten',3,0,NULL);
INSERT INTO turnout_changes VALUES('go.example.com','own',10,0,NULL);
INSERT INTO turnout_changes VALUES('go.example.com','remade',9,0,NULL);
INSERT INTO turnout_changes VALUES('go.example.com','reverted',5,0,NULL);
INSERT INTO turnout_changes VALUES('go.example.com','routed',1,0,NULL);
CREATE TABLE turnout_revisions (
    revision INTEGER PRIMARY KEY,
    made_at  INTEGER NOT NULL,
    author   TEXT NOT NULL,
    message  TEXT NOT NULL,
    kind     TEXT NOT NULL,
    reverts  INTEGER NOT NULL,
    counts   TEXT NOT NULL
) STRICT;
INSERT INTO turnout_revisions VALUES(1,1798584022573607,'token','','apply',0,'{"go.example.com":{"added":7,"changed":0,"deleted":0}}');
INSERT INTO turnout_revisions VALUES(2,1798584022595250,'support','','edit',0,'{"go.example.com":{"added":0,"changed":1,"deleted":0}}');
INSERT INTO turnout_revisions VALUES(3,1798584022619539,'token','','apply',0,'{"go.example.com":{"added":0,"changed":1,"deleted":0}}');
INSERT INTO turnout_revisions VALUES(4,1798584022647481,'token','','apply',0,'{"go.example.com":{"added":0,"changed":1,"deleted":0}}');
INSERT INTO turnout_revisions VALUES(5,1798584022664553,'support','','revert',4,'{"go.example.com":{"added":0,"changed":1,"deleted":0}}');
INSERT INTO turnout_revisions VALUES(6,1798584022678923,'support','','edit',0,'{"go.example.com":{"added":0,"changed":1,"deleted":0}}');
INSERT INTO turnout_revisions VALUES(7,1798584022692283,'support','','edit',0,'{"go.example.com":{"added":0,"changed":0,"deleted":1}}');
INSERT INTO turnout_revisions VALUES(8,1798584022708800,'support','','edit',0,'{"go.example.com":{"added":0,"changed":0,"deleted":1}}');
INSERT INTO turnout_revisions VALUES(9,1798584022724466,'support','','edit',0,'{"go.example.com":{"added":1,"changed":0,"deleted":0}}');
INSERT INTO turnout_revisions VALUES(10,1798584022740289,'support','','edit',0,'{"go.example.com":{"added":1,"changed":0,"deleted":0}}');
INSERT INTO turnout_revisions VALUES(11,1798584022754156,'support','','edit',0,'{"go.example.com":{"added":1,"changed":0,"deleted":0}}');
INSERT INTO turnout_revisions VALUES(12,1798584022768008,'support','','edit',0,'{"go.example.com":{"added":0,"changed":0,"deleted":1}}');
INSERT INTO turnout_revisions VALUES(13,1798584022783565,'support','','purge',0,'{"go.example.com":{"added":0,"changed":0,"deleted":0}}');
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
INSERT INTO turnout_history VALUES(1,'go.example.com','App','','','','files','5a377210e76fb9a4bcc5fda277713330','',NULL);
INSERT INTO turnout_history VALUES(1,'go.example.com','routed','','','','files','8276060f392ac7bea6202882c5cdd4f4','',NULL);
INSERT INTO turnout_history VALUES(1,'go.example.com','edited','','','','files','21e4d89e4f549ee35d6451b67aad2466','',NULL);
INSERT INTO turnout_history VALUES(1,'go.example.com','deleted','','','','files','c1b8b0c4232ddd02f9c5c4c353bb3211','',NULL);
INSERT INTO turnout_history VALUES(1,'go.example.com','remade','','','','files','44c7785bf8f3530447d38438c2defb82','',NULL);
INSERT INTO turnout_history VALUES(1,'go.example.com','overwritten','','','','files','5a14d0cb69e821ce7e4c97fe32017efa','',NULL);
INSERT INTO turnout_history VALUES(1,'go.example.com','reverted','','','','files','b5e12c830949a57ae359d896f2d1a5e8','',NULL);
INSERT INTO turnout_history VALUES(2,'go.example.com','overwritten','files','5a14d0cb69e821ce7e4c97fe32017efa','','files','6049ab9dfe726f3bb4e5331f5abd85ca','support','{"to":"https://example.com/overwritten"}');
INSERT INTO turnout_history VALUES(3,'go.example.com','overwritten','files','6049ab9dfe726f3bb4e5331f5abd85ca','support','files','5a14d0cb69e821ce7e4c97fe32017efa','','{"to":"https://example.com/overwritten","disabled":true}');
INSERT INTO turnout_history VALUES(4,'go.example.com','reverted','files','b5e12c830949a57ae359d896f2d1a5e8','','files','6def7cd4caa01fec502eda51f8f1d59f','','{"to":"https://example.com/one"}');
INSERT INTO turnout_history VALUES(5,'go.example.com','reverted','files','6def7cd4caa01fec502eda51f8f1d59f','','files','b5e12c830949a57ae359d896f2d1a5e8','','{"to":"https://example.com/two"}');
INSERT INTO turnout_history VALUES(6,'go.example.com','edited','files','21e4d89e4f549ee35d6451b67aad2466','','files','dee2ef9f3953d74fb747ef63cd01612c','support','{"to":"https://example.com/edited"}');
INSERT INTO turnout_history VALUES(7,'go.example.com','deleted','files','c1b8b0c4232ddd02f9c5c4c353bb3211','','','','','{"to":"https://example.com/deleted"}');
INSERT INTO turnout_history VALUES(8,'go.example.com','remade','files','44c7785bf8f3530447d38438c2defb82','','','','','{"to":"https://example.com/remade"}');
INSERT INTO turnout_history VALUES(9,'go.example.com','remade','','','','api','e6e468b413caa4bbc1263394d5cd3aa6','support',NULL);
INSERT INTO turnout_history VALUES(10,'go.example.com','own','','','','api','475f51333ddbc824df6c5e2350068041','support',NULL);
INSERT INTO turnout_history VALUES(11,'go.example.com','brief','','','','api','459088b84f50fee1073ad6ac8057677d','support',NULL);
INSERT INTO turnout_history VALUES(12,'go.example.com','brief','api','459088b84f50fee1073ad6ac8057677d','support','','','','{"to":"/x"}');
CREATE TABLE turnout_answers (
    key     TEXT PRIMARY KEY,
    made_at INTEGER NOT NULL,
    answer  BLOB NOT NULL
) STRICT;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('turnout_migrations',2);
CREATE INDEX turnout_links_prewarm ON turnout_links (domain, slug) WHERE prewarm;
CREATE INDEX turnout_links_routed_tests ON turnout_links (domain, slug)
    WHERE instr(spec, '"request":{"host"') + instr(spec, '"request":{"path"') > 0;
CREATE INDEX turnout_changes_order ON turnout_changes (revision, domain, key, warm);
CREATE INDEX turnout_changes_deleted ON turnout_changes (deleted_at) WHERE deleted_at IS NOT NULL;
CREATE INDEX turnout_revisions_age ON turnout_revisions (made_at);
CREATE INDEX turnout_history_link ON turnout_history (domain, slug, revision);
COMMIT;
