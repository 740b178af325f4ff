package packed

import (
	"slices"
	"strconv"
	"testing"
)

func TestAListGivesBackItsItemsInBoundedBatches(t *testing.T) {
	var list List[string]
	var want []string
	for i := range 2*batchItems + 5 {
		want = append(want, strconv.Itoa(i))
		size := 0
		if i == 2 {
			size = batchBytes
		}
		list.Add(want[i], size)
	}
	if got := slices.Collect(list.All()); !slices.Equal(got, want) || list.Len() != len(want) {
		t.Fatalf("got %d items of %d, or other ones", len(got), len(want))
	}
	var sizes []int
	for batch := range list.Drain() {
		sizes = append(sizes, len(batch))
	}
	if !slices.Equal(sizes, []int{3, batchItems, batchItems, 2}) || list.Len() != 0 {
		t.Errorf("got batches of %v, and %d items left", sizes, list.Len())
	}
}
