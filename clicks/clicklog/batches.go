package clicklog

import (
	"cmp"

	"github.com/segmentio/encoding/json"

	"github.com/turnout-edge/turnout/clicks"
)

// InBatches hands on a file's clicks in batches of up to some bytes, and returns how many there were.
func InBatches(path string, size int, send func(clicks.Batch) error) (count int, skipped Skipped, err error) {
	var batch clicks.Batch
	var failure error
	skipped, err = readUntil(path, func(e *clicks.Event) bool {
		line, _ := json.Marshal(e) // texts, numbers and a plausible time always marshal
		if len(batch)+len(line) >= size {
			failure, batch = send(batch), batch[:0]
		}
		batch = append(append(batch, line...), '\n')
		count++
		return failure == nil
	})
	if failure == nil && len(batch) > 0 {
		failure = send(batch)
	}
	return count, skipped, cmp.Or(failure, err)
}
