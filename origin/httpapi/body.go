package httpapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"

	"github.com/dustin/go-humanize"
	fast "github.com/segmentio/encoding/json"

	"github.com/turnout-edge/turnout/origin/api"
)

// maxValueBytes bounds what is read for one value of a long body: a link, and what a decoder reads ahead.
const maxValueBytes = 3 * api.MaxLinkBytes

var errLargeValue = errors.New("one of its values is too large; a link is at most 8 MiB")

func unreadable(err error) *api.Error {
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return api.Refusal(http.StatusRequestEntityTooLarge, "the body is past its limit of %s",
			humanize.IBytes(uint64(large.Limit))) //nolint:gosec // positive
	}
	return api.Unreadable(err)
}

// readLink reads a body that is a link, or a patch to one.
func readLink(r *request) (link api.Link, err error) {
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &link)
	}
	if err != nil {
		return link, unreadable(err)
	}
	return link, nil
}

// readLinks reads a body that is a link, or a list of them. It stops at one more than a list may have.
func readLinks(r *request) (links []api.Link, many bool, err error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, false, unreadable(err)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		links = make([]api.Link, 1)
		if err := json.Unmarshal(body, &links[0]); err != nil {
			return nil, false, unreadable(err)
		}
		return links, false, nil
	}
	if !json.Valid(body) {
		return nil, true, unreadable(json.Unmarshal(body, &links))
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	_, _ = decoder.Token() // it is the bracket
	for decoder.More() && len(links) <= api.MaxBatch {
		var link api.Link
		if err := decoder.Decode(&link); err != nil {
			return nil, true, unreadable(fmt.Errorf("links[%d]: %w", len(links), err))
		}
		links = append(links, link)
	}
	return links, true, nil
}

// valueReader is a long body that a decoder reads one value at a time. Its errors are refusals.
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
		v.broken = unreadable(err)
		return n, v.broken
	}
	return n, err
}

// readLines yields the JSON objects of a body, and ends after an error.
func readLines[T any](body io.Reader) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		values := &valueReader{body: body}
		decoder := fast.NewDecoder(values)
		decoder.DisallowUnknownFields() // a misspelt "link" must not become a deletion
		for {
			var line T
			values.taken = 0
			err := decoder.Decode(&line)
			err = cmp.Or(values.broken, err)
			if errors.Is(err, io.EOF) || !yield(line, err) || err != nil {
				return
			}
		}
	}
}

// readPlanRequest yields the links of a body one at a time, and fills in the request's other fields on its way.
func readPlanRequest(body io.Reader, into *api.PlanRequest) iter.Seq2[api.Wanted, error] {
	return func(yield func(api.Wanted, error) bool) {
		values := &valueReader{body: body}
		err := decodePlanRequest(json.NewDecoder(values), into, func(link api.Wanted) bool {
			values.taken = 0
			return yield(link, nil)
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(api.Wanted{}, err)
		}
	}
}

var errStopped = errors.New("no more links are wanted")

func decodePlanRequest(decoder *json.Decoder, into *api.PlanRequest, take func(api.Wanted) bool) error {
	if opening, err := decoder.Token(); opening != json.Delim('{') {
		return cmp.Or(err, errors.New("it is not an object"))
	}
	for decoder.More() {
		key, err := decoder.Token()
		switch key {
		case "links":
			err = decodeWanted(decoder, take)
		case "owner":
			err = decoder.Decode(&into.Owner)
		case "adopt":
			err = decoder.Decode(&into.Adopt)
		case "brief":
			err = decoder.Decode(&into.Brief)
		case "settle":
			err = decoder.Decode(&into.Settle)
		default:
			err = cmp.Or(err, fmt.Errorf("unknown key %q", key))
		}
		if err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

func decodeWanted(decoder *json.Decoder, take func(api.Wanted) bool) error {
	opening, err := decoder.Token()
	if opening == nil && err == nil {
		return nil
	}
	if opening != json.Delim('[') {
		return cmp.Or(err, errors.New("links is not a list"))
	}
	for decoder.More() {
		var link api.Wanted
		if err := decoder.Decode(&link); err != nil {
			return err
		}
		if !take(link) {
			return errStopped
		}
	}
	_, err = decoder.Token()
	return err
}
