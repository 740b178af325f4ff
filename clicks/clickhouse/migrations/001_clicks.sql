-- A click that arrives twice has the same sorting key, so FINAL counts it once.
-- Of its copies, one that is marked as a repeat wins: an ingester that has just
-- started cannot know what came before.
CREATE TABLE IF NOT EXISTS $database.clicks (
    `id` String,
    `time` DateTime('UTC'),
    `millisecond` UInt16,
    `pop` String,
    `domain` String,
    `slug` String,
    `rule` String,
    `variant` String,
    `weight` Float64,
    `to` String,
    `status` UInt16,
    `country` String,
    `device` String,
    `os` String,
    `browser` String,
    `language` String,
    `referrer` String,
    `bot` UInt8,
    `utm_source` String,
    `utm_medium` String,
    `utm_campaign` String,
    `ip` String,
    `ua_hash` String,
    `asn` UInt32,
    `is_repeat` UInt8,
    `is_hosting` UInt8,
    `is_anonymous` UInt8,
    `quality` UInt8
) ENGINE = ReplacingMergeTree(is_repeat)
PARTITION BY toYYYYMMDD(time)
ORDER BY (slug, time, id)
