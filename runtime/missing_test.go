package missing

import (
	"strconv"
	"testing"
)

func TestAScanNeitherGrowsTheTableNorPushesATypoOut(t *testing.T) {
	table := new(Table)
	for range 3 {
		table.Add("go.example", "/dcos")
	}
	for i := range 300_000 {
		table.Add("", "/scan-"+strconv.Itoa(i))
		if i >= 100_000 && i%1000 == 0 {
			table.Add("", "/during")
		}
	}
	rows := table.Rows()
	if len(rows) != buckets*listedPerBucket {
		t.Errorf("%d rows", len(rows))
	}
	if rows[0].Path != "/during" || rows[0].Count < 190 || rows[1] != (Row{"go.example", "/dcos", 3}) {
		t.Errorf("the first rows are %v", rows[:3])
	}
}

func TestAddAllocatesNothing(t *testing.T) {
	table := new(Table)
	if n := testing.AllocsPerRun(100, func() { table.Add("go.example", "/typo") }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
