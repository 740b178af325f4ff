package linkfile

import (
	"hash/maphash"

	"github.com/turnout-edge/turnout/rules"
)

// loadedFile is what a Reloader remembers of a sound file: enough to check other
// files against it. It holds neither the file's text nor an older table.
type loadedFile struct {
	digest uint64
	// links are the written ones, in the last good table.
	links []*rules.Link
	// names says where each name of each link stands.
	names []span
	// tests are the top-level ones. They and the associations have no source.
	tests        []pendingCase
	associations []associationFile
	blank        bool
	// gaveLinks is set if the table has a link from the file, written or added for apps.
	gaveLinks bool
}

var digestSeed = maphash.MakeSeed()

func digest(text []byte) uint64 { return maphash.Bytes(digestSeed, text) }

// remember is for a part that has been joined without a fault.
func remember(f file, p *part) *loadedFile {
	links := make([]*rules.Link, len(p.entries))
	for i, entry := range p.entries {
		links[i] = entry.Link
	}
	if f.earlier != nil {
		loaded := *f.earlier
		loaded.links = links
		loaded.gaveLinks = false
		return &loaded
	}
	loaded := &loadedFile{digest: digest(f.text), links: links, names: make([]span, len(p.claims)), blank: p.blank}
	for i, written := range p.claims {
		loaded.names[i] = written.at
	}
	for _, test := range p.cases {
		if test.entry == nil {
			test.source = nil
			loaded.tests = append(loaded.tests, test)
		}
	}
	for _, association := range p.associations {
		association.source = nil
		loaded.associations = append(loaded.associations, association)
	}
	return loaded
}

// recall fills the part as parsing the file would, as far as a server needs it.
// An unfinished file's text is about to change, so its tests are left out, and
// messages point at its start.
func (r *reader) recall(earlier *loadedFile, unfinished bool) {
	locate := func(at span) span {
		if unfinished {
			return fileStart
		}
		return at
	}
	wholeLink := new("")
	names := earlier.names
	r.entries = make([]*Entry, len(earlier.links))
	r.claims = make([]writtenClaim, 0, len(names))
	for i, link := range earlier.links {
		r.entries[i] = &Entry{Link: link, source: r.src, fieldPlaces: []fieldPlace{{wholeLink, locate(names[0])}}}
		for _, name := range link.Names() {
			if link.IsPattern() {
				r.claimPattern(link.Domain(), name.Slug, locate(names[0]))
			} else {
				r.claim(link.Domain(), name.Slug, locate(names[0]))
			}
			names = names[1:]
		}
	}
	for _, association := range earlier.associations {
		association.place = place{r.src, locate(association.at)}
		r.associations = append(r.associations, association)
	}
	if unfinished {
		return
	}
	r.blank = earlier.blank
	for _, test := range earlier.tests {
		test.source = r.src
		r.cases = append(r.cases, test)
	}
}
