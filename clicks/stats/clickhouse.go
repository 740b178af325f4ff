package stats

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/clicks/clickhouse"
)

// stored fills a tally from ClickHouse, which does the counting.
type stored struct {
	*tally
	db *clickhouse.Client
	// selectSQL starts a SELECT. It stands in for the columns that a table lacks until ingest migrates it.
	selectSQL string
}

// group is a row of the main query's result.
type group struct {
	// Item is a letter and a value. The letter is totalLetter, or a later one for each table.
	Item                               string
	LeftOut                            int
	Weight, Lowest, Highest            float64 `json:",string"`
	Clicks, Visitors, Refused, Repeats int64   `json:",string"`
	From, Until                        int64
}

const totalLetter = 'A'

// fromClickHouse answers a query from the table that ingest fills.
func fromClickHouse(ctx context.Context, db *clickhouse.Client, q *Query) (*Report, error) {
	version, err := clickhouse.Version(ctx, db)
	if err != nil {
		return nil, err
	}
	if version == 0 {
		return nil, fmt.Errorf("the database %s has no clicks table; turnout ingest makes it", db.Database)
	}
	s := &stored{tally: newTally(q, newLinkFilter(q.Links)), db: db}
	for _, step := range []func(context.Context) error{
		s.findColumns, s.findLinks, s.chooseChart, s.joinSpellings, s.countGroups, s.countPrevious, s.findConversions,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return s.report(), nil
}

func (s *stored) findColumns(ctx context.Context) error {
	missing, err := clickhouse.MissingColumns(ctx, s.db)
	var aliases []string
	for _, column := range missing {
		aliases = append(aliases, "materialize("+column.Empty+") AS `"+column.Name+"`")
	}
	s.selectSQL = "SELECT "
	if aliases != nil {
		s.selectSQL = "WITH " + strings.Join(aliases, ", ") + " SELECT "
	}
	return err
}

// findLinks looks for links whose own names hold a *.
func (s *stored) findLinks(ctx context.Context) error {
	if len(s.links.globs) == 0 {
		return nil
	}
	sql := "SELECT DISTINCT `domain`, slug FROM " + s.db.Table(
		clickhouse.Clicks,
	) + " WHERE " + s.links.namesSQL() + s.inDomainsSQL()
	return clickhouse.Select(ctx, s.db, sql, func(link struct{ Domain, Slug string }) {
		s.links.noteLink(link.Domain, link.Slug)
	})
}

// chooseChart keeps the one table over time that suits the span of the clicks.
func (s *stored) chooseChart(ctx context.Context) error {
	if !slices.ContainsFunc(s.tables, isChart) {
		return nil
	}
	var first, last time.Time
	sql := s.selectSQL + "min(toUInt32(`time`)) AS `From`, max(toUInt32(`time`)) AS `Until` FROM " +
		s.db.Table(clickhouse.Clicks) + s.where() + " AND NOT " + s.leftOutSQL()
	err := clickhouse.Select(ctx, s.db, sql, func(g group) {
		first, last = time.Unix(g.From, 0), time.Unix(g.Until, 0)
	})
	if err != nil {
		return err
	}
	interval := s.query.chooseInterval(first.Unix(), last.Unix())
	s.tables = slices.DeleteFunc(s.tables, func(t *table) bool { return isChart(t) && t.interval != interval })
	s.tables[slices.IndexFunc(s.tables, isChart)].sql = intervalSQL(interval, first.In(s.query.Zone), last)
	return nil
}

const (
	// spellingsRead and spellingBytes bound the spellings that are joined, since visitors choose them
	// and ClickHouse takes 256 KiB of SQL. The rarest of too many count a shared visitor twice.
	spellingsRead = 100_000
	spellingBytes = 48 << 10
)

// joinSpellings makes ClickHouse count as one the texts that mean one value, such as "chat." and "chat".
// Their clicks could be added up afterwards, but their visitors could not.
func (s *stored) joinSpellings(ctx context.Context) error {
	for _, table := range s.tables {
		if table.clean == nil {
			continue
		}
		var items []string
		// shown has, for each key, the item with the spelling that the table would show.
		shown := map[string]string{}
		sql := fmt.Sprintf("%s%s AS Item FROM %s%s AND NOT %s GROUP BY Item ORDER BY count() DESC LIMIT %d",
			s.selectSQL, table.sql, s.db.Table(clickhouse.Clicks), s.where(), s.leftOutSQL(), spellingsRead)
		err := clickhouse.Select(ctx, s.db, sql, func(g group) {
			items = append(items, g.Item)
			value := table.clean(g.Item)
			if key := table.keyOf(value); shown[key] == "" || value > table.clean(shown[key]) {
				shown[key] = g.Item
			}
		})
		if err != nil {
			return err
		}
		var from, to []string
		size := 0
		for _, item := range items {
			joined := shown[table.keyOf(table.clean(item))]
			if joined == item {
				continue
			}
			if size += len(quoteAll([]string{item, joined})); size < spellingBytes {
				from = append(from, item)
				to = append(to, joined)
			}
		}
		if from != nil {
			table.sql = "transform(" + table.sql + ", [" + quoteAll(from) + "], [" + quoteAll(to) + "])"
		}
	}
	return nil
}

// countGroups is one query for all breakdowns, so that they agree while clicks arrive. It
// turns each click into an item for each of them.
func (s *stored) countGroups(ctx context.Context) error {
	items := []string{fmt.Sprintf("'%c'", totalLetter)}
	arrays := ""
	for i, table := range s.tables {
		letter := totalLetter + 1 + i
		if table.name == byTag {
			arrays = fmt.Sprintf(", arrayMap(tag -> concat('%c', tag), %s)", letter, tagsSQL)
		} else {
			items = append(items, fmt.Sprintf("concat('%c', %s)", letter, table.sql))
		}
	}
	list := "[" + strings.Join(items, ", ") + "]"
	if arrays != "" {
		list = "arrayConcat(" + list + arrays + ")"
	}
	// A weight is at most 100, so of the last second's weights this takes the highest, as entry does.
	sql := "SELECT Item, LeftOut, toString(argMax(`weight`, moment * 128 + `weight`)) AS Weight," +
		" toString(min(`weight`)) AS Lowest, toString(max(`weight`)) AS Highest," +
		" toString(count()) AS Clicks, toString(uniq(visitor)) AS Visitors, toString(sum(`status` >= 400)) AS Refused," +
		" toString(sum(is_repeat)) AS Repeats, min(moment) AS `From`, max(moment) AS `Until`" +
		" FROM (" + s.selectSQL + "arrayJoin(" + list + ") AS Item, " + s.leftOutSQL() + " AS LeftOut, " +
		visitorSQL + " AS visitor, toUInt32(`time`) AS moment, `weight`, `status`, is_repeat" +
		" FROM " + s.db.Table(clickhouse.Clicks) + " FINAL" + s.where() + ") GROUP BY Item, LeftOut"
	return clickhouse.Select(ctx, s.db, sql, s.addGroup)
}

func (s *stored) countPrevious(ctx context.Context) error {
	p := &s.previous
	if p.since.IsZero() {
		return nil
	}
	sql := s.selectSQL + "toString(count()) AS Clicks, toString(uniq(" + visitorSQL + ")) AS Visitors," +
		" min(toUInt32(`time`)) AS `From` FROM " + s.db.Table(clickhouse.Clicks) + " FINAL" +
		s.whereBetween(p.since, p.until) + " AND NOT " + s.leftOutSQL()
	return clickhouse.Select(ctx, s.db, sql, func(g group) {
		p.total.addClicks(g.Clicks, g.From, g.Until, weights{})
		p.total.visitors.addCounted(g.Visitors)
	})
}

func (s *stored) leftOutSQL() string {
	if s.query.IncludeBots {
		return "(bot > 1)" // never; old servers cannot group by a constant
	}
	return "(bot = 1)"
}

func (s *stored) where() string { return s.whereBetween(s.query.Since, s.query.Until) }

func (s *stored) whereBetween(since, until time.Time) string {
	q := s.query
	conditions := []string{"toUInt32(`time`) >= " + strconv.FormatInt(max(since.Unix(), 0), 10)}
	if !until.IsZero() {
		conditions = append(conditions, fmt.Sprintf("toUInt32(`time`) < %d", max(until.Unix(), 0)))
	}
	if len(q.Links) > 0 {
		conditions = append(conditions, s.links.sql())
	}
	if len(q.Tags) > 0 {
		conditions = append(conditions, "arrayExists(wanted -> wanted IN ("+quoteAll(q.Tags)+"), tags)")
	}
	return " WHERE " + strings.Join(conditions, " AND ") + s.inDomainsSQL()
}

// inDomainsSQL ends every condition, so that nothing tells of other domains.
func (s *stored) inDomainsSQL() string {
	if s.query.Domains == nil {
		return ""
	}
	return " AND `domain` IN (" + quoteAll(s.query.Domains) + ")"
}

func (s *stored) addGroup(g group) {
	letter, value := g.Item[0], g.Item[1:]
	switch {
	case g.LeftOut != 0:
		if letter == totalLetter {
			s.botsLeftOut += g.Clicks
		}
	case letter == totalLetter:
		s.total.addClicks(g.Clicks, g.From, g.Until, weights{})
		s.total.visitors.addCounted(g.Visitors)
		s.total.refused = g.Refused
		s.repeats = g.Repeats
	default:
		table := s.tables[letter-totalLetter-1]
		if isChart(table) {
			value = intervalName(time.Unix(g.From, 0).In(s.query.Zone), table.interval)
		} else if table.clean != nil {
			value = table.clean(value)
		}
		e := table.entry(value)
		e.addClicks(g.Clicks, g.From, g.Until, weights{g.Weight, g.Lowest, g.Highest})
		e.refused += g.Refused
		e.visitors.addCounted(g.Visitors)
		s.keepWithinBounds()
	}
}
