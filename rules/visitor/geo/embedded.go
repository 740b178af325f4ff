package geo

import (
	"bytes"
	"compress/gzip"
	_ "embed" // for the database
	"encoding/binary"
	"fmt"
	"io"
	"sync"
	"time"
)

// Attribution is the credit that the embedded database's licence requires.
const Attribution = "IP Geolocation by DB-IP (https://db-ip.com), licensed under CC BY 4.0"

// compressed is written by .ci/refresh-geo, which puts the database's build
// time in the gzip header.
//
//go:embed dbip-country.mmdb.gz
var compressed []byte

// Embedded returns DB-IP's IP to Country Lite, which the first call unpacks.
func Embedded() (*DB, error) { return embedded() }

var embedded = sync.OnceValues(func() (*DB, error) {
	data, err := gunzip(compressed)
	if err != nil {
		return nil, fmt.Errorf("unpacking the embedded country database: %w", err)
	}
	return Parse(data)
})

// EmbeddedDate returns when the embedded database was made, without unpacking it.
func EmbeddedDate() time.Time {
	const modTimeOffset = 4 // RFC 1952
	return time.Unix(int64(binary.LittleEndian.Uint32(compressed[modTimeOffset:])), 0).UTC()
}

// gunzip unpacks into a buffer of the size that the gzip trailer gives.
func gunzip(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data := make([]byte, binary.LittleEndian.Uint32(packed[len(packed)-4:]))
	if _, err := io.ReadFull(reader, data); err != nil {
		return nil, err
	}
	// The checksum is verified only on reaching the end.
	if _, err := io.Copy(io.Discard, reader); err != nil { //nolint:gosec // the embedded file is our own
		return nil, err
	}
	return data, nil
}
