package runtime

import (
	"strconv"
	"testing"
)

func TestAScanNeitherGrowsTheTableNorPushesATypoOut(t *testing.T) {
	table := new(missingPaths)
	for range 3 {
		table.add("go.example", "/dcos")
	}
	for i := range 300_000 {
		table.add("", "/scan-"+strconv.Itoa(i))
		if i >= 100_000 && i%1000 == 0 {
			table.add("", "/during")
		}
	}
	rows := table.rows()
	if len(rows) != buckets*listedPerBucket {
		t.Errorf("%d rows", len(rows))
	}
	if rows[0].Path != "/during" || rows[0].Count < 190 || rows[1] != (missingRow{"go.example", "/dcos", 3}) {
		t.Errorf("the first rows are %v", rows[:3])
	}
}

func TestCountingAMissingPathAllocatesNothing(t *testing.T) {
	table := new(missingPaths)
	if n := testing.AllocsPerRun(100, func() { table.add("go.example", "/typo") }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
