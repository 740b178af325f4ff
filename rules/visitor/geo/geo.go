// Package geo finds where an IP address is, in the embedded country database
// or in a MaxMind DB file that the operator supplies.
package geo

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/oschwald/maxminddb-golang/v2"
)

// Place is where an address is. What is not known is empty.
type Place struct {
	Country     string // "US"
	Continent   string // "NA"
	Subdivision string // "US-CA"
	City        string // in English
}

// DB is a location database. It is safe for concurrent use.
type DB struct {
	reader *maxminddb.Reader
	layout layout
	// records remembers decoded records by their offset in the file: finding a
	// record is cheap and decoding it is not.
	records []recordSet
	// blocks remembers each IPv4 /16 that is all in one place, as most are. That saves a walk
	// down the database's tree, in which nearly every step misses the CPU's cache.
	blocks [1 << 16]atomic.Pointer[record]
}

// recordSet holds the records whose offsets hash alike.
type recordSet [4]atomic.Pointer[record]

type record struct {
	offset uintptr
	place  Place
}

// A country database has a few thousand records at most. A city database has
// hundreds of thousands, of which a full table holds about 8 MB.
const (
	countrySets = 1 << 11
	citySets    = 1 << 14
)

// Parse reads a country or city database in the layout of MaxMind, DB-IP,
// IPinfo or ip-location-db. It keeps data, which must not change afterwards.
func Parse(data []byte) (*DB, error) {
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return nil, fmt.Errorf("not a MaxMind DB (.mmdb) file; unpack it first if it is an archive: %w", err)
	}
	layout, err := detectLayout(data, reader)
	if err != nil {
		return nil, err
	}
	sets := countrySets
	if layout.hasCities {
		sets = citySets
	}
	return &DB{reader: reader, layout: layout, records: make([]recordSet, sets)}, nil
}

// Lookup returns the place of addr: the zero Place if it is invalid or unknown.
func (db *DB) Lookup(addr netip.Addr) Place {
	if !addr.IsValid() {
		return Place{}
	}
	addr = addr.Unmap()
	if !addr.Is4() {
		return db.recordOf(addr, db.reader.Lookup(addr)).place
	}
	bytes := addr.As4()
	block := &db.blocks[binary.BigEndian.Uint16(bytes[:])]
	if known := block.Load(); known != nil {
		return known.place
	}
	result := db.reader.Lookup(addr)
	found := db.recordOf(addr, result)
	if network := result.Prefix(); result.Err() == nil && network.Addr().Is4() && network.Bits() <= 16 {
		block.Store(found)
	}
	return found.place
}

var nowhere record

func (db *DB) recordOf(addr netip.Addr, result maxminddb.Result) *record {
	if !result.Found() {
		return &nowhere
	}
	offset := result.Offset()
	const goldenRatio = 0x9E3779B97F4A7C15 // spreads evenly spaced offsets
	hash := uint64(offset) * goldenRatio >> 32
	// Multiplying and shifting scales the hash to the number of sets without a division.
	set := &db.records[hash*uint64(len(db.records))>>32]
	slot := &set[hash%uint64(len(set))]
	for i := range set {
		known := set[i].Load()
		if known == nil {
			slot = &set[i] // sets fill from the front, so the rest is empty too
			break
		}
		if known.offset == offset {
			return known
		}
	}
	decoded := &record{offset, db.layout.decode(addr, result)}
	slot.Store(decoded)
	return decoded
}

// HasCities reports whether the database knows subdivisions and cities.
func (db *DB) HasCities() bool { return db.layout.hasCities }

// Built returns when the database was made.
func (db *DB) Built() time.Time { return db.reader.Metadata.BuildTime().UTC() }
