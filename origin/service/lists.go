package service

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules"
)

// largeCopies is the size of all the copies of one list that draws a warning.
const largeCopies = 1 << 20

func listBytes(spec *rules.Spec) map[string]int {
	if len(spec.Lists) == 0 {
		return nil
	}
	sizes := map[string]int{}
	for name, list := range spec.Lists {
		for _, item := range list.Items() {
			sizes[name] += len(item) + len(`"",`)
		}
	}
	return sizes
}

// copiedLists adds up the lists of a write by their names, since each stored link has its own copy.
type copiedLists map[string]listCopies

type listCopies struct {
	first        api.ID
	links, bytes int
}

func (lists copiedLists) add(d *draft) {
	for name, size := range d.ListBytes {
		list := lists[name]
		lists[name] = listCopies{cmp.Or(list.first, api.ID(d.ID)), list.links + 1, list.bytes + size}
	}
}

// warnings names the lists that take much room.
func (lists copiedLists) warnings() (warnings []api.Problem) {
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if list := lists[name]; list.links > 1 && list.bytes >= largeCopies {
			warnings = append(warnings, api.Problem{Link: list.first, Field: "lists." + name, Message: fmt.Sprintf(
				"%d links each store a copy of this list, %s in all, in the database and in each Redis; "+
					"shorten it, or use it in fewer links",
				list.links, humanize.Bytes(uint64(list.bytes)))})
		}
	}
	return warnings
}
