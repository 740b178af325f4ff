package rediscache

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"reflect"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin"
)

var sample = Record{
	Key:      origin.Key{Domain: "go.example.com", Slug: "a"},
	Snapshot: origin.Snapshot{Epoch: "e", AsOf: 7, Links: []origin.Stored{{Slug: "A", Spec: []byte(`{"to":"/"}`)}}},
	Expires:  time.UnixMilli(1_800_000_000_000), Delta: time.Millisecond,
}

// A fleet in mid-upgrade shares its Redis, so version 1 of the record never changes.
func TestTheRecordFormatIsFrozen(t *testing.T) {
	frozen, _ := hex.DecodeString("0a160a016510071a0f0a0141120a7b22746f223a222f227d1080a0f1c2b13418e807559e1e960ccfe5d2")
	if got, ok := decode(sample.Key, frozen); !ok || !reflect.DeepEqual(got, sample) {
		value, _ := sample.encode()
		t.Errorf("got %+v, want %+v, which is now %x", got, sample, value)
	}
	if _, ok := decode(origin.Key{Slug: "a"}, frozen); ok {
		t.Error("a record was accepted under another key")
	}
}

func FuzzRecord(f *testing.F) {
	whole, _ := sample.encode()
	payload := whole[:len(whole)-checksumBytes]
	f.Add(whole)
	f.Add(payload)
	f.Fuzz(func(t *testing.T, value []byte) {
		if _, ok := decode(sample.Key, value); ok != bytes.Equal(value, whole) {
			t.Fatalf("accepted is %v for %x", ok, value)
		}
		// With a right checksum, the bytes reach the decoder behind it.
		record, ok := decode(sample.Key, binary.BigEndian.AppendUint64(bytes.Clone(value), checksum(sample.Key, value)))
		if !ok {
			return
		}
		encoded, err := record.encode()
		if again, ok := decode(sample.Key, encoded); err != nil || !ok || again.AsOf != record.AsOf ||
			len(again.Links) != len(record.Links) {
			t.Fatalf("%+v came back as %+v (%v)", record, again, err)
		}
	})
}
