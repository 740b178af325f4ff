// Package packed holds long lists in little memory, by compressing them.
package packed

import (
	"bytes"
	"encoding/gob"
	"iter"

	"github.com/klauspost/compress/zstd"
)

// A batch is closed at whichever of these it reaches first.
const (
	batchItems = 1000
	batchBytes = 4 << 20
)

// No call can fail with these options.
var (
	compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(1<<20))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	bounded, _      = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
)

// Compress returns data as zstd, in a slice that has no spare room.
func Compress(data []byte) []byte { return bytes.Clone(compressor.EncodeAll(data, nil)) }

// Decompress undoes Compress.
func Decompress(data []byte) ([]byte, error) { return decompressor.DecodeAll(data, nil) }

// DecompressUpTo is Decompress for data from outside, which it refuses past a size.
func DecompressUpTo(data []byte, size int) ([]byte, error) {
	return bounded.DecodeAll(data, make([]byte, 0, size))
}

// List is a list that is read in order, a batch at a time. Its last batch is not compressed,
// so a short list costs nothing extra. T must suit encoding/gob. The zero value is empty.
type List[T any] struct {
	closed    [][]byte
	open      []T
	openBytes int
	length    int
}

// Add appends an item. size is the bytes of any part of it that can be large.
func (l *List[T]) Add(item T, size int) {
	if len(l.open) == batchItems || l.openBytes >= batchBytes {
		l.closed = append(l.closed, pack(l.open))
		l.open = nil
		l.openBytes = 0
	}
	l.open = append(l.open, item)
	l.openBytes += size
	l.length++
}

// Len returns the number of items.
func (l *List[T]) Len() int { return l.length }

// Batches yields the items, in batches that are never empty.
func (l *List[T]) Batches() iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for _, data := range l.closed {
			if !yield(unpack[T](data)) {
				return
			}
		}
		if len(l.open) > 0 {
			yield(l.open)
		}
	}
}

// Drain is Batches, but empties the list, and frees each batch once it has been read.
func (l *List[T]) Drain() iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		taken := *l
		*l = List[T]{}
		index := 0
		for batch := range taken.Batches() {
			if index < len(taken.closed) {
				taken.closed[index] = nil
			}
			index++
			if !yield(batch) {
				return
			}
		}
	}
}

// All yields the items one by one.
func (l *List[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for batch := range l.Batches() {
			for _, item := range batch {
				if !yield(item) {
					return
				}
			}
		}
	}
}

func pack[T any](batch []T) []byte {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(batch); err != nil {
		panic(err) // T does not suit gob
	}
	return Compress(encoded.Bytes())
}

func unpack[T any](data []byte) (batch []T) {
	encoded, err := Decompress(data)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&batch)
	}
	if err != nil {
		panic(err) // pack wrote it
	}
	return batch
}
