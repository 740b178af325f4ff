package massdelete

import "testing"

func TestIs(t *testing.T) {
	for _, c := range []struct {
		losses []Loss
		want   bool
	}{
		{[]Loss{{20, 20}}, false},
		{[]Loss{{21, 21}}, true},
		{[]Loss{{100, 1000}}, false},
		{[]Loss{{101, 1000}}, true},
		{[]Loss{{15, 15}, {15, 15}}, true},
		{[]Loss{{50, 50}, {1, 100_000}}, true},
		{[]Loss{{25, 1000}, {1, 2}}, false},
	} {
		if Is(c.losses...) != c.want {
			t.Errorf("%v: want %t", c.losses, c.want)
		}
	}
}
