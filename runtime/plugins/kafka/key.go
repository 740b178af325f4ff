package kafka

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
)

const (
	keyBytes = 16
	// floodClicks is how many clicks a minute one key may carry.
	floodClicks = 8
)

// keys chooses each record's key, and so its partition.
//
// A key stands for one visitor on one link. That spreads a viral link over all
// partitions, and still brings a visitor's repeats to one ingester. A visitor who
// floods a link would fill one partition, so their further clicks are scattered.
type keys struct {
	mu     sync.Mutex
	since  time.Time
	recent [4096]struct{ hash, clicks uint64 }
}

func (k *keys) appendKey(out, click []byte, now time.Time) []byte {
	// A quote inside a JSON string is escaped, so these can only be the field names.
	_, link, _ := bytes.Cut(click, []byte(`,"domain":`))
	link, visitor, _ := bytes.Cut(link, []byte(`,"rule":`))
	_, visitor, _ = bytes.Cut(visitor, []byte(`,"ip":`))
	hash := xxhash.Sum64(link)*31 + xxhash.Sum64(visitor)
	if k.floods(hash, now) {
		hash = xxhash.Sum64(click)
	}
	var key [keyBytes / 2]byte
	binary.BigEndian.PutUint64(key[:], hash)
	return hex.AppendEncode(out, key[:])
}

func (k *keys) floods(hash uint64, now time.Time) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if now.Sub(k.since) > time.Minute {
		k.since = now
		clear(k.recent[:])
	}
	slot := &k.recent[hash%uint64(len(k.recent))]
	if slot.hash != hash {
		slot.hash, slot.clicks = hash, 0
	}
	slot.clicks++
	return slot.clicks > floodClicks
}
