package spool

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"regexp"
)

// The format, which every later release must be able to read:
//
//	0000000000000001.v1  a segment: lines of "CHECKSUM TEXT"
//	cursor.v1            one such line, whose text is "SEGMENT OFFSET"
//
// CHECKSUM is the CRC-32C of TEXT in eight hex digits. Since a newline ends each
// record, reading picks up again right after a damaged one.
const (
	version    = "1"
	cursorName = "cursor.v" + version
	lockName   = "lock"
	// overhead is what a record adds to its line.
	overhead = len("01234567 ")
)

var (
	segmentPattern = regexp.MustCompile(`^(\d{16})\.v(\d+)$`)
	castagnoli     = crc32.MakeTable(crc32.Castagnoli)
	newline        = []byte{'\n'}
)

func segmentName(number int64) string { return fmt.Sprintf("%016d.v%s", number, version) }

func appendChecksum(out, text []byte) []byte {
	var sum [4]byte
	binary.BigEndian.PutUint32(sum[:], crc32.Checksum(text, castagnoli))
	return append(hex.AppendEncode(out, sum[:]), ' ')
}

func appendRecord(out, line []byte) []byte {
	text := bytes.TrimSuffix(line, newline)
	return append(append(appendChecksum(out, text), text...), '\n')
}

func parseRecord(record []byte) (text []byte, intact bool) {
	record = bytes.TrimSuffix(record, newline)
	if len(record) <= overhead {
		return nil, false
	}
	var sum [overhead]byte
	text = record[overhead:]
	return text, bytes.Equal(record[:overhead], appendChecksum(sum[:0], text))
}

// position is the first record that has not been acknowledged.
type position struct{ segment, offset int64 }

// record is of fixed length, so that one write replaces it.
func (p position) record() []byte {
	return appendRecord(nil, fmt.Appendf(nil, "%016d %016d", p.segment, p.offset))
}

// parsePosition takes a damaged cursor for the very start: that can repeat
// records, but never skips one.
func parsePosition(record []byte) (p position) {
	text, intact := parseRecord(record)
	if _, err := fmt.Sscanf(string(text), "%d %d", &p.segment, &p.offset); err != nil || !intact || p.offset < 0 {
		return position{}
	}
	return p
}
