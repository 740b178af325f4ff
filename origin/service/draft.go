package service

import (
	"encoding/json"
	"errors"
	"time"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// draft is a link that has compiled, and is not stored yet. Its fields are exported for packed.List.
type draft struct {
	store.Link
	// Unsupported has the indexes into write.unsupported of what the link uses.
	Unsupported []int
	// ListBytes has the size of each list that the link carries.
	ListBytes map[string]int
	// Noted is as in store.Edit.
	Noted bool
	// compiled is nil once the draft has been packed.
	compiled *rules.Link
}

// compile checks a link with the parser and compiler that check uses. verbatim
// says that the body is already the JSON that its spec marshals to.
func (s *Service) compile(id store.ID, body []byte, verbatim bool, lacked []unsupported) (*draft, []api.Problem) {
	spec, err := linkfile.ParseLink(body)
	if err == nil && spec.Pattern != api.ID(id).IsPattern() {
		err = rules.Problems{{Field: "pattern", Message: `a pattern's link has "pattern": true, and no other link does; ` +
			"to turn one into the other, delete it and write it anew"}}
	}
	var link *rules.Link
	if err == nil {
		link, err = s.Compiler.Compile(id.Domain, id.Slug, spec)
	}
	if err == nil && (!verbatim || body[0] != '{' || !utf8.Valid(body)) {
		body, err = json.Marshal(spec)
	}
	if err == nil && len(body) > api.MaxLinkBytes {
		err = errors.New("a stored link is at most 8 MiB")
	}
	if err != nil {
		return nil, problemsOf(api.ID(id), err)
	}
	d := &draft{compiled: link, ListBytes: listBytes(spec), Link: store.Link{
		ID: store.ID{Domain: link.Domain(), Slug: link.Slug()}, Spec: body, Digest: origin.Digest(body),
		Prewarm: spec.Prewarm, Tests: store.TestsOf(spec),
	}}
	for _, name := range link.Names()[1:] {
		d.Aliases = append(d.Aliases, name.Slug)
	}
	for i := range lacked {
		if lacked[i].usedBy(s.Compiler, spec, link) {
			d.Unsupported = append(d.Unsupported, i)
		}
	}
	return d, nil
}

// link returns nil for a nil draft, which stands for a deletion.
func (d *draft) link() *store.Link {
	if d == nil {
		return nil
	}
	return &d.Link
}

// now is as precise as every store.
func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
