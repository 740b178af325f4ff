package rediscache

import (
	"encoding/binary"
	"time"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/internal/pb"
)

// Record is a snapshot as Redis holds it.
type Record struct {
	Key origin.Key
	origin.Snapshot
	Expires time.Time
	// Delta is how long the origin took to supply it.
	Delta time.Duration
}

// redisKey carries the format's version, so that releases can share a Redis.
func redisKey(key origin.Key) string { return "turnout:1:" + key.Domain + "/" + key.Slug }

// checksum covers the key too, so a value that strays under another is refused.
func checksum(key origin.Key, payload []byte) uint64 {
	hash := xxhash.New()
	_, _ = hash.WriteString(redisKey(key))
	_, _ = hash.Write(payload)
	return hash.Sum64()
}

const checksumBytes = 8

func (r Record) encode() ([]byte, error) {
	payload, err := proto.Marshal(&pb.Cached{
		Snapshot: pb.FromSnapshot(r.Snapshot), ExpiresUnixMs: r.Expires.UnixMilli(), DeltaUs: r.Delta.Microseconds(),
	})
	return binary.BigEndian.AppendUint64(payload, checksum(r.Key, payload)), err
}

func decode(key origin.Key, value []byte) (Record, bool) {
	end := len(value) - checksumBytes
	var cached pb.Cached
	if end < 0 || binary.BigEndian.Uint64(value[end:]) != checksum(key, value[:end]) ||
		proto.Unmarshal(value[:end], &cached) != nil {
		return Record{}, false
	}
	return Record{
		Key: key, Snapshot: cached.GetSnapshot().Native(),
		Expires: time.UnixMilli(cached.GetExpiresUnixMs()), Delta: time.Duration(cached.GetDeltaUs()) * time.Microsecond,
	}, true
}
