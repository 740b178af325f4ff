package importers

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/internal/base/timetext"
)

// pages walks an API's answers token by token, because only that tells each item's line.
type pages struct {
	*collection
	src     source
	decoder *json.Decoder
	// line is the line of the text at offset.
	line, offset int
	found        bool
	item         func(place) error
}

// eachItem visits the items of the array at a path of keys. The file may hold
// several answers in a row, or the bare array.
func eachItem[T any](c *collection, src source, path []string, visit func(place, T)) error {
	p := &pages{collection: c, src: src, decoder: json.NewDecoder(strings.NewReader(src.text)), line: 1}
	p.item = func(at place) error {
		var item T
		err := p.decoder.Decode(&item)
		if fault, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			c.reportLoss(at, "the link is left out: %s cannot be a JSON %s", strings.TrimSpace("its "+fault.Field),
				fault.Value)
			return nil
		} else if err == nil {
			visit(at, item)
		}
		return err
	}
	var err error
	for err == nil && strings.TrimSpace(src.text[p.decoder.InputOffset():]) != "" {
		err = p.value(path)
	}
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s: the JSON breaks off here; fetch the file again", p.here())
	case err != nil:
		return fmt.Errorf("%s: not the JSON of this format: %w", p.here(), err)
	case !p.found:
		return fmt.Errorf("%s: there is no array %s; is this the right format, and the answer to a call that succeeded?",
			src.name, strings.Join(path, "."))
	}
	return nil
}

// here returns where the next value begins.
func (p *pages) here() place {
	next := len(p.src.text) - len(strings.TrimLeft(p.src.text[p.decoder.InputOffset():], ", \t\n"))
	p.line += strings.Count(p.src.text[p.offset:next], "\n")
	p.offset = next
	return place{p.src.name, p.line}
}

// value reads an array of items, or an object in which path leads to one.
func (p *pages) value(path []string) error {
	opening, err := p.decoder.Token()
	isArray := opening == json.Delim('[')
	if err == nil && !isArray && (opening != json.Delim('{') || len(path) == 0) {
		return errors.New("expected a list of links here")
	}
	p.found = p.found || isArray
	for err == nil && p.decoder.More() {
		if isArray {
			p.receivedLinks++
			err = p.item(p.here())
		} else {
			err = p.member(path)
		}
	}
	if err == nil {
		_, err = p.decoder.Token()
	}
	return err
}

// member reads one key of an object. It follows the key if it is next in path, and otherwise notes
// what it says about paging.
func (p *pages) member(path []string) error {
	key, err := p.decoder.Token()
	if err != nil {
		return err
	}
	if key == path[0] {
		return p.value(path[1:])
	}
	var value json.RawMessage
	err = p.decoder.Decode(&value)
	var pagination struct {
		TotalItems int
		Next       *string
	}
	if key == "total" && json.Unmarshal(value, &pagination.TotalItems) == nil ||
		key == "pagination" && json.Unmarshal(value, &pagination) == nil {
		p.expectedLinks = max(p.expectedLinks, pagination.TotalItems)
	}
	if next := pagination.Next; next != nil {
		p.paged = true
		p.ended = p.ended || *next == ""
	}
	return err
}

// asRFC3339 rewrites an API's time. Text that is not a time is returned unchanged, for the compiler to refuse.
func asRFC3339(text string) string {
	if written, err := timetext.Parse(text); err == nil {
		return written.Start(time.UTC).Format(time.RFC3339Nano)
	}
	return text
}
