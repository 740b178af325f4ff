package linkfile

const (
	maxListItems = 1_000_000
	// maxCopies bounds the links that a file's lists of domains add, each of which is a link of its own in memory.
	maxCopies = 1_000_000
)

const longList = "a list has at most 1,000,000 items"

// findLongList returns where a list of YAML or JSON passes maxListItems, or -1. It looks before
// the text is parsed, since the parser takes a hundred times the memory of such a list.
// A list that long is a run of items with no key among them.
func findLongList(text []byte) int {
	if len(text) < 2*maxListItems {
		return -1
	}
	items := 0
	for i := 1; i < len(text); i++ {
		previous, isSpace := text[i-1], text[i] <= ' '
		switch {
		case previous == ':' && isSpace, previous == '"' && text[i] == ':':
			items = 0
		case previous == ',', previous == '-' && isSpace:
			items++
			if items > maxListItems {
				return i
			}
		}
	}
	return -1
}

// admitCopies reports whether a document's further domains keep the file within maxCopies.
func (r *reader) admitCopies(doc *document, links []pair) bool {
	r.copies += len(links) * (len(doc.domains) - 1)
	if r.copies > maxCopies && len(links) > 0 {
		r.d.errorf(links[0].key, "a file's lists of domains may add at most 1,000,000 links, and these %d on %d domains "+
			"go past that; leave domain out to answer on any host, or spread the links over several files",
			len(links), len(doc.domains))
	}
	return r.copies <= maxCopies
}
