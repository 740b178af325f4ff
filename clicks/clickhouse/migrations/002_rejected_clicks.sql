CREATE TABLE IF NOT EXISTS $database.rejected_clicks (
    `time` DateTime('UTC'),
    `kafka_topic` String,
    `kafka_partition` Int32,
    `kafka_offset` Int64,
    `reason` String,
    `record` String
) ENGINE = ReplacingMergeTree()
PARTITION BY toYYYYMMDD(time)
ORDER BY (kafka_topic, kafka_partition, kafka_offset)
