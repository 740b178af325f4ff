package service

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"

	fast "github.com/segmentio/encoding/json"
)

// maxValueBytes bounds what is read for one value of a long body: a link, and what a decoder reads ahead.
const maxValueBytes = 3 * maxLinkBytes

var errLargeValue = errors.New("one of its values is too large; a link is at most 8 MiB")

// valueReader is a long body that a decoder reads one value at a time.
type valueReader struct {
	body io.Reader
	// taken counts the bytes since the last value ended.
	taken int
	// broken is kept here because a decoder may take a broken connection for the end of the body.
	broken error
}

func (v *valueReader) Read(p []byte) (int, error) {
	n, err := v.body.Read(p)
	v.taken += n
	if v.taken > maxValueBytes {
		err = errLargeValue
	}
	if err != nil && !errors.Is(err, io.EOF) {
		v.broken = err
	}
	return n, err
}

// lines reads the JSON objects of a body, one after another.
type lines struct {
	valueReader
	decoder *fast.Decoder
}

func newLines(body io.Reader) *lines {
	l := &lines{valueReader: valueReader{body: body}}
	l.decoder = fast.NewDecoder(l)
	l.decoder.DisallowUnknownFields() // a misspelt "link" must not become a deletion
	return l
}

// next reports whether there was one more object.
func next[T any](l *lines, into *T) (bool, error) {
	l.taken = 0
	err := l.decoder.Decode(into)
	if err = cmp.Or(l.broken, err); errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil, err
}

// respondWithList answers with an object that has one more key, whose list is too long to hold as JSON.
func respondWithList[Object, Item any](w http.ResponseWriter, object Object, key string, items iter.Seq[Item]) error {
	opening, err := json.Marshal(object)
	if err != nil {
		return err
	}
	setJSONHeaders(w)
	buffered := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprintf(buffered, "%s,%q:[", bytes.TrimSuffix(opening, []byte("}")), key)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	separator := ""
	for item := range items {
		fmt.Fprint(buffered, separator)
		if encoder.Encode(item) != nil {
			break // the client has left
		}
		separator = ","
	}
	fmt.Fprintln(buffered, "]}")
	_ = buffered.Flush() // once the status is sent, a failure can no longer be reported
	return nil
}
