package clickstore

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/base/nocopy"
)

// A click's row has its link, time, id and bot in columns. The rest is a record: the status, the weight and
// then texts, each after its length. That takes a third of the room of JSON, and is read several times as fast.

var errDamaged = errors.New("the click store has a damaged record")

// textsOf lists a record's texts in their stored order. The click's tags follow them.
func textsOf(e *clicks.Event) [17]*string {
	return [...]*string{
		&e.POP, &e.Rule, &e.Variant, &e.To, &e.Country, &e.Device, &e.OS, &e.Browser, &e.Language, &e.Referrer,
		&e.UTMSource, &e.UTMMedium, &e.UTMCampaign, &e.IP, &e.UAHash, &e.InApp, &e.Path,
	}
}

func appendRecord(b []byte, e *clicks.Event) []byte {
	appendText := func(text string) { b = append(binary.AppendUvarint(b, uint64(len(text))), text...) }
	b = binary.AppendUvarint(b, uint64(e.Status))                                //nolint:gosec // Parse has checked it
	b = binary.AppendUvarint(b, bits.ReverseBytes64(math.Float64bits(e.Weight))) // a round number is short this way
	for _, text := range textsOf(e) {
		appendText(*text)
	}
	b = binary.AppendUvarint(b, uint64(len(e.Tags)))
	for _, tag := range e.Tags {
		appendText(tag)
	}
	return b
}

// readRecord fills in an event, whose texts are then parts of the record. It skips what a later release has appended.
func readRecord(record string, e *clicks.Event) error {
	r := recordReader{rest: record}
	e.Status = int(r.number()) //nolint:gosec // it was one
	e.Weight = math.Float64frombits(bits.ReverseBytes64(r.number()))
	for _, text := range textsOf(e) {
		*text = r.text()
	}
	e.Tags = nil
	for count := r.number(); count > 0 && r.err == nil; count-- {
		e.Tags = append(e.Tags, r.text())
	}
	return r.err
}

type recordReader struct {
	rest string
	err  error
}

func (r *recordReader) number() uint64 {
	number, width := binary.Uvarint(nocopy.Bytes(r.rest))
	if width <= 0 {
		r.err = errDamaged
		return 0
	}
	r.rest = r.rest[width:]
	return number
}

func (r *recordReader) text() (text string) {
	length := r.number()
	if length > uint64(len(r.rest)) {
		r.err = errDamaged
		return ""
	}
	text, r.rest = r.rest[:length], r.rest[length:]
	return text
}
