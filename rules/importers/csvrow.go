package importers

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/turnout-edge/turnout/internal/base/timetext"
)

// csvRow is a row that is being made into a line.
type csvRow struct {
	into *collection
	*table
	*line
	row      row
	matching matching
	// loss says what the line lacks, once it is known to be imported.
	loss string
}

func (t *table) addRow(c *collection, r row) {
	l := &line{at: r.at, details: &details{}, keepsQuery: !t.tool.dropsQuery}
	w := &csvRow{into: c, table: t, line: l, row: r}
	w.readDetails()
	err := cmp.Or(w.readWords(), w.readSwitches())
	err = cmp.Or(err, w.readSource(w.destination()))
	c.addLine(l, err)
	if l.refusal != nil {
		return
	}
	if w.loss != "" {
		c.reportLoss(r.at, "%q %s", l.source, w.loss)
	}
	aliases := split(w.value(aliasColumn), "|, \n")
	if w.isLiteral() {
		c.addAliases(l, aliases)
		w.listUnread(t.deciding)
		return
	}
	if aliases != nil {
		c.reportLoss(r.at, "%q is imported without its aliases, which a pattern cannot have", l.source)
	}
	w.listUnread(slices.Concat(t.deciding, t.ordering))
}

func (w *csvRow) value(m meaning) string { return w.cell(w.row, m) }

func (w *csvRow) isLiteral() bool { return len(w.routes) == 1 && w.routes[0].shape.isLiteral() }

func (w *csvRow) listUnread(columns []int) {
	for _, i := range columns {
		if set, known := parseYesNo(w.row.Cell(i)); set || !known {
			heading := w.header.Cell(i)
			w.into.reportLoss(w.row.at, "%q is imported without its %q, which may have changed who gets what; "+
				"if it did not, add --column %q", w.source, heading, "ignore="+heading)
		}
	}
}

func (w *csvRow) readDetails() {
	d := w.details
	d.title = w.value(titleColumn)
	d.tags = split(w.value(tagsColumn), "|,")
	d.starts = timetext.YearFirst(w.value(startsColumn))
	d.expires = timetext.YearFirst(w.value(expiresColumn))
	if archived, known := parseYesNo(w.value(archivedColumn)); archived || !known {
		d.tags = append(d.tags, archivedTag)
	}
	if set, known := parseYesNo(w.value(passwordColumn)); set || !known {
		d.disable(passwordReason)
	}
	if cell := w.value(enabledColumn); cell != "" {
		w.readState(cell, "is neither true nor false")
	}
	disabled, known := parseYesNo(w.value(disabledColumn))
	d.paused = d.paused || disabled
	if !known {
		d.disable(fmt.Sprintf("%q is neither true nor false", w.value(disabledColumn)))
	}
}

// readState reads whether the row is switched on.
func (w *csvRow) readState(cell, complaint string) {
	on, known := parseYesNo(cell)
	if said := wordOf(cell); said.topic == stateTopic {
		on, known = !said.paused, true
		if said.archived {
			w.details.tags = append(w.details.tags, archivedTag)
		}
	}
	w.details.paused = w.details.paused || !on
	if !known {
		w.details.disable(fmt.Sprintf("%q %s", cell, complaint))
	}
}

func (w *csvRow) readWords() (err error) {
	serves := ""
	for _, i := range w.worded {
		cell := w.row.Cell(i)
		said := wordOf(cell)
		w.status = cmp.Or(w.status, said.status)
		w.matching = cmp.Or(w.matching, said.matching)
		switch {
		case said.serves:
			serves = cell
		case cell == "" || cell == "0" && w.headings[i] == "code":
			// Redirection writes the code 0 for an action that has none.
		case said.topic == stateTopic || said.topic == unknownTopic && stateHeadings.has(w.headings[i]):
			w.readState(cell, "is no status such as 301, and no state such as active")
		case said.topic == unknownTopic:
			err = cmp.Or(err, fmt.Errorf("its %q is %q, which is no status or way of matching", w.header.Cell(i), cell))
		}
	}
	if serves != "" { // it keeps its place, so that the rows below do not take its visitors
		w.status = http.StatusNotFound
		w.loss = fmt.Sprintf("has the action %q, which is not a redirect: it is not found", serves)
		w.listed = true
	}
	return err
}

// readSwitches reads the columns that say yes or no.
func (w *csvRow) readSwitches() error {
	for _, m := range []meaning{regexColumn, permanentColumn, queryColumn} {
		cell := w.value(m)
		yes, known := parseYesNo(cell)
		switch {
		case !known:
			return fmt.Errorf("its %q is %q, which is neither true nor false", w.header.Cell(w.columnOf[m]), cell)
		case m == queryColumn && w.has(m):
			w.keepsQuery = yes
		case cell == "":
		case m == regexColumn && yes:
			w.matching = matchRegex
		case m == regexColumn:
			w.matching = cmp.Or(w.matching, matchExact)
		case yes && w.tool.status == http.StatusTemporaryRedirect:
			w.status = cmp.Or(w.status, http.StatusPermanentRedirect)
		case yes:
			w.status = cmp.Or(w.status, http.StatusMovedPermanently)
		case w.tool.status == http.StatusMovedPermanently:
			w.status = cmp.Or(w.status, http.StatusFound)
		}
	}
	w.status = cmp.Or(w.status, w.tool.status, http.StatusFound)
	return w.checkAnswer()
}

func (w *csvRow) checkAnswer() error {
	to := w.value(destinationColumn)
	switch {
	case w.loss != "" || isRefusal(w.status):
		return nil
	case w.status == http.StatusNotFound && to != "":
		return errors.New("it has both the status 404 and a destination; if that column is from a crawl, " +
			"add --column ignore=HEADING")
	case w.status != http.StatusNotFound && !isRedirect(w.status):
		return fmt.Errorf("a link cannot answer with the status %d", w.status)
	case to == "/unknown" && w.tool.replaces && isRedirect(w.status):
		return errors.New("it has a condition, which Redirection's CSV does not hold; write a rule for it")
	}
	return nil
}

// destination returns "" for a row that does not redirect.
func (w *csvRow) destination() string {
	if !isRedirect(w.status) {
		return ""
	}
	return withCampaign(w.value(destinationColumn), w.campaign, w.row)
}
