package importers

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/sheet"
)

// table is a CSV file, and what its columns mean. A column is decided by its heading and its values together.
type table struct {
	header   row
	headings []string
	rows     iter.Seq[row]
	tallies  []tally
	tool     tool

	// taken has the columns that have been given a meaning.
	taken    map[int]bool
	columnOf map[meaning]int
	// shortLink has the whole short link, or is -1.
	shortLink int
	// worded has the columns whose cells are words. Of two words on one topic, the first counts.
	worded []int
	// campaign has the parameter that each column stands for, if any.
	campaign []string
	// deciding and ordering are not read, though they may bear on the answer.
	deciding, ordering []int
}

// tally counts the kinds of cell in a column.
type tally struct {
	filled, addresses int
	words             [topics]int
}

func (t tally) hasAddresses() bool       { return 2*t.addresses > t.filled }
func (t tally) isAbout(topic topic) bool { return 2*t.words[topic] > t.filled }

func newTable(header row, rows iter.Seq[row]) *table {
	t := &table{
		header: header, headings: headingsOf(header), rows: rows, tallies: make([]tally, len(header.Cells)),
		taken: map[int]bool{}, columnOf: map[meaning]int{}, shortLink: -1, campaign: make([]string, len(header.Cells)),
	}
	t.tool = toolOf(t.headings)
	for r := range rows {
		for i, cell := range r.Cells[:min(len(r.Cells), len(t.tallies))] {
			if cell == "" {
				continue
			}
			t.tallies[i].filled++
			t.tallies[i].words[wordOf(cell).topic]++
			if strings.ContainsAny(cell, "/:") {
				t.tallies[i].addresses++
			}
		}
	}
	return t
}

// cell returns "" if no column has the meaning.
func (t *table) cell(r row, m meaning) string {
	if i, has := t.columnOf[m]; has {
		return r.Cell(i)
	}
	return ""
}

func (t *table) has(m meaning) bool {
	_, has := t.columnOf[m]
	return has
}

func (t *table) take(m meaning, i int) {
	if i >= 0 {
		t.columnOf[m] = i
		t.taken[i] = true
	}
}

// decide gives the columns their meanings, or says which must be named.
func (t *table) decide(named []Column) error {
	for _, column := range named {
		i := slices.Index(t.headings, sheet.Heading(column.Heading))
		m := meaning(column.Meaning)
		t.take(m, i)
		if m == statusColumn || m == matchingColumn {
			t.worded = append(t.worded, i)
		}
	}
	if err := cmp.Or(t.chooseDestination(), t.chooseSource()); err != nil {
		return err
	}
	for m, headings := range plainHeadings {
		for heading := range strings.FieldsSeq(headings) {
			if found := t.free(heading); found != nil && !t.has(m) {
				t.take(m, found[0])
			}
		}
	}
	for i, cell := range t.header.Cells {
		if name := utmName(cell); name != "" && !t.taken[i] {
			t.campaign[i] = name
			t.taken[i] = true
		}
	}
	return t.chooseWorded()
}

// free returns the columns without a meaning that have one of these headings.
func (t *table) free(headings string) (found []int) {
	names := strings.Fields(headings)
	for i, heading := range t.headings {
		if !t.taken[i] && slices.Contains(names, heading) {
			found = append(found, i)
		}
	}
	return found
}

// choose returns the surest free column that fits, or -1. Of equally sure ones, it prefers those that hold addresses.
func (t *table) choose(m meaning, headings ranking, fits func(tally) bool) (int, error) {
	for _, tier := range headings {
		found := slices.DeleteFunc(t.free(tier), func(i int) bool { return !fits(t.tallies[i]) })
		if lacks := func(i int) bool { return !t.tallies[i].hasAddresses() }; len(found) > 1 {
			if better := slices.DeleteFunc(slices.Clone(found), lacks); len(better) > 0 {
				found = better
			}
		}
		for i := 1; i < len(found); i++ {
			if t.differ(found[0], found[i], strings.ToLower) {
				return -1, t.ambiguous(m, found[0], found[i])
			}
		}
		if len(found) > 0 {
			return found[0], nil
		}
	}
	return -1, nil
}

// differ reports whether a row has two cells that say different things.
func (t *table) differ(a, b int, read func(string) string) bool {
	for r := range t.rows {
		if r.Cell(b) != "" && read(r.Cell(a)) != read(r.Cell(b)) {
			return true
		}
	}
	return false
}

func (t *table) ambiguous(m meaning, a, b int) error {
	return fmt.Errorf("%s: both %q and %q could be the %s; say which, as with --column %q",
		t.header.at, t.header.Cells[a], t.header.Cells[b], m, string(m)+"="+t.header.Cells[a])
}

func anyValues(tally) bool { return true }

func (t *table) chooseDestination() error {
	headings := slices.Concat(destinationHeadings, eitherHeadings)
	if !slices.ContainsFunc(t.headings, slices.Concat(slugHeadings, shortLinkHeadings, sourceHeadings).has) &&
		slices.ContainsFunc(t.headings, destinationHeadings.has) {
		headings = destinationHeadings // the other is needed as the source
	}
	for _, fits := range []func(tally) bool{tally.hasAddresses, anyValues} {
		if t.has(destinationColumn) {
			break
		}
		i, err := t.choose(destinationColumn, headings, fits)
		if err != nil {
			return err
		}
		t.take(destinationColumn, i)
	}
	return nil
}

// chooseSource finds the slug, the whole short link, or both.
func (t *table) chooseSource() (err error) {
	if t.has(slugColumn) {
		return nil
	}
	if t.shortLink, err = t.choose(slugColumn, shortLinkHeadings, anyValues); err != nil {
		return err
	}
	t.taken[t.shortLink] = true
	slug, err := t.choose(slugColumn, slugHeadings, anyValues)
	if slug < 0 && err == nil {
		slug, err = t.chooseVagueSource()
	}
	t.take(slugColumn, slug)
	if err == nil && slug < 0 && t.shortLink < 0 {
		return fmt.Errorf(
			"%s: no column holds the slugs, or only one that holds statuses; name it with --column slug=HEADING",
			t.header.at,
		)
	}
	return err
}

// chooseVagueSource looks among headings such as "source" and "code", which may mean something else.
func (t *table) chooseVagueSource() (int, error) {
	notStatuses := func(values tally) bool { return !values.isAbout(statusTopic) }
	if t.shortLink < 0 {
		return t.choose(slugColumn, slices.Concat(sourceHeadings, eitherHeadings), notStatuses)
	}
	i, err := t.choose(slugColumn, sourceHeadings, tally.hasAddresses)
	if i >= 0 && t.differ(t.shortLink, i, func(cell string) string { return parseShortLink(cell).slug }) {
		return -1, t.ambiguous(slugColumn, i, t.shortLink)
	}
	return -1, err
}

// chooseWorded finds the columns of statuses, states and ways of matching.
func (t *table) chooseWorded() error {
	named := len(t.worded)
	var others []int
	for i, heading := range t.headings {
		values := t.tallies[i]
		switch {
		case t.taken[i] || statisticHeadings.has(heading) || idleHeadings.has(heading):
		case stateHeadings.has(heading) || wordHeadings.has(heading) && values.words[unknownTopic] < max(values.filled, 1):
			t.worded = append(t.worded, i)
		case values.filled > 0 && values.words[unknownTopic] == 0:
			others = append(others, i)
		}
	}
	for _, i := range others {
		if t.adds(i) {
			t.worded = append(t.worded, i)
		}
	}
	first := -1
	for place, i := range t.worded {
		t.taken[i] = true
		switch {
		case !t.tallies[i].isAbout(statusTopic):
		case first < 0:
			first = place
		case first >= named && t.differ(t.worded[first], i, func(cell string) string { return strconv.Itoa(wordOf(cell).status) }):
			return t.ambiguous(statusColumn, t.worded[first], i)
		}
	}
	return nil
}

// adds reports whether a column with an unknown heading is about something that no other is.
func (t *table) adds(column int) bool {
	for _, topic := range []topic{statusTopic, stateTopic, matchingTopic} {
		isAbout := func(i int) bool { return t.tallies[i].isAbout(topic) }
		if isAbout(column) && !slices.ContainsFunc(t.worded, isAbout) {
			return true
		}
	}
	return false
}

// explain tells the user what became of the columns, and finds those that make their rows listed.
func (t *table) explain(c *collection) {
	var unread []string
	for i, heading := range t.headings {
		switch {
		case slices.Contains(t.worded, i) && !stateHeadings.has(heading) && !wordHeadings.has(heading) &&
			!slices.Contains(slices.Collect(maps.Values(t.columnOf)), i):
			c.note(fmt.Sprintf("%s: the column %q is read, because of its values; if that is wrong, add --column %q",
				t.header.at, t.header.Cells[i], "ignore="+t.header.Cells[i]))
		case t.taken[i] || idleHeadings.has(heading) || heading == "" && t.tallies[i].filled == 0:
		case statisticHeadings.has(heading):
			c.noteStatistics()
		case deciding.MatchString(heading) || wordHeadings.has(heading) && heading != "code":
			t.deciding = append(t.deciding, i)
		case ordering.MatchString(heading):
			t.ordering = append(t.ordering, i)
		default:
			unread = append(unread, t.header.Cells[i])
		}
	}
	if unread != nil {
		c.note(fmt.Sprintf("%s: these columns are not read: %q", t.header.at, unread))
	}
	hasStatuses := slices.ContainsFunc(t.worded, func(i int) bool { return t.tallies[i].words[statusTopic] > 0 })
	switch {
	case t.tool.note != "":
		c.note(t.tool.note)
	case !hasStatuses && t.tool.status == 0 && !t.has(permanentColumn) && !slices.Contains(t.headings, "slug"):
		c.note("the file has no status column, so its links answer 302; for 301, add defaults: {status: 301}")
	}
}
