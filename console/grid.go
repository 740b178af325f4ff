package console

import (
	"maps"
	"slices"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor/country"
)

// grid is where the visitor would go from each country on each kind of device.
type grid struct {
	Devices []device `json:"devices"`
	// Rows joins the countries that are answered alike. The largest is last.
	Rows []gridRow `json:"rows"`
	// Cleared names the variables that are not carried over to another country.
	Cleared []string `json:"cleared"`
}

type device struct {
	Name  string            `json:"name"`
	Given map[string]string `json:"given"`
}

type gridRow struct {
	Countries []choice `json:"countries"`
	Cells     []cell   `json:"cells"`
}

type cell struct {
	Rule   string     `json:"rule"`
	Kind   rules.Kind `json:"kind"`
	Status int        `json:"status"`
	// To is this visitor's destination as authored. Targets has it too or, for a split, every variant.
	To      string   `json:"to"`
	Targets []target `json:"targets"`
}

func (c cell) equal(other cell) bool {
	return c.Rule == other.Rule && c.Kind == other.Kind && c.Status == other.Status &&
		slices.Equal(c.Targets, other.Targets)
}

var devices = []device{
	{"iPhone", map[string]string{"device": "mobile", "os": "ios"}},
	{"Android", map[string]string{"device": "mobile", "os": "android"}},
	{"iPad", map[string]string{"device": "tablet", "os": "ios"}},
	{"Windows", map[string]string{"device": "desktop", "os": "windows"}},
	{"Mac", map[string]string{"device": "desktop", "os": "macos"}},
}

// finerPlaces are the variables that lie within a country, or follow from it.
var finerPlaces = []string{"continent", "subdivision", "city"}

// grid is empty in a binary without the variables country, device and os.
func (t *trial) grid(seen facts) grid {
	g := grid{Devices: devicesFor(seen.valueOf("browser")), Cleared: finerPlaces}
	evaluator := t.compiler.NewEvaluator()
	for _, code := range append(country.Codes(), "") {
		cells := make([]cell, len(g.Devices))
		for i, column := range g.Devices {
			test := t.test
			test.Given = movedTo(code, test.Given, seen)
			maps.Copy(test.Given, column.Given)
			request, err := t.compiler.Request(&test)
			if err != nil {
				return grid{}
			}
			request.Now = t.now
			d := evaluator.Decide(t.links.table, request)
			if d.Link != nil && t.links.entryOf(d.Link).unusable != nil {
				return grid{}
			}
			cells[i] = cellOf(d)
		}
		row := slices.IndexFunc(g.Rows, func(r gridRow) bool { return slices.EqualFunc(r.Cells, cells, cell.equal) })
		if row < 0 {
			row = len(g.Rows)
			g.Rows = append(g.Rows, gridRow{Cells: cells})
		}
		g.Rows[row].Countries = append(g.Rows[row].Countries, choice{code, country.Name(code)})
	}
	slices.SortStableFunc(g.Rows, func(a, b gridRow) int { return len(a.Countries) - len(b.Countries) })
	return g
}

// devicesFor gives Chrome to the devices on which the visitor's own browser does not run.
func devicesFor(browser string) []device {
	columns := slices.Clone(devices)
	for i, column := range columns {
		if !runsOn(browser, column.Given["os"]) {
			columns[i].Given = maps.Clone(column.Given)
			columns[i].Given["browser"] = "chrome"
		}
	}
	return columns
}

// movedTo returns the pins of the same visitor in a country. In another than their own,
// their state and city are unknown, even if an address gave them.
func movedTo(code string, pins map[string]string, seen facts) map[string]string {
	moved := maps.Clone(pins)
	moved["country"] = code
	if code == seen.valueOf("country") {
		return moved
	}
	delete(moved, "continent")
	for _, name := range []string{"subdivision", "city"} {
		if seen.valueOf(name) != "" {
			moved[name] = ""
		}
	}
	return moved
}

func cellOf(d rules.Decision) cell {
	c := cell{Rule: d.Rule, Kind: d.Kind(), Status: statusSent(d), To: d.To, Targets: []target{}}
	if d.To != "" {
		c.Targets = targetsOf(d.Link, outcomeNamed(d.Link, d.Rule))
	}
	return c
}
