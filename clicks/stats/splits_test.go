package stats

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/conversions"
)

// audience is the people who meet a split of the variants a and b.
type audience struct {
	people int
	// networks is how many the people share, all with one browser. With 0, each has their own.
	networks int
	// weightOfA is in percent, and rateOfA and rateOfB are each person's chance to convert.
	weightOfA, rateOfA, rateOfB float64
}

// verdictOn has each person click once or a few times, and one of them 300 times.
func verdictOn(a audience, random *rand.Rand) Split {
	q := by(byVariant)
	q.Conversions = &conversions.List{ByID: map[string]conversions.Conversion{}}
	t := newTally(q, newLinkFilter(nil))
	for person := range a.people {
		e := visit(person, "sale", random.Int())
		if a.networks > 0 {
			e.UAHash = strconv.Itoa(random.IntN(a.networks))
		}
		e.Variant, e.Weight = "a", a.weightOfA
		rate := a.rateOfA
		if 100*random.Float64() >= a.weightOfA {
			e.Variant, e.Weight = "b", 100-a.weightOfA
			rate = a.rateOfB
		}
		times := 1 + random.IntN(4)/3
		if person == 0 {
			times = 300
		}
		c := &click{Event: &e, visitor: visitorOf(&e)}
		for range times {
			t.addClick(c)
		}
		if random.Float64() < rate {
			q.Conversions.ByID[e.ID] = conversions.Conversion{ID: e.ID, Orders: []int{person}}
			t.addConversion(c)
		}
	}
	return t.report().Splits[0]
}

func TestVerdictsOnSimulatedClicks(t *testing.T) {
	if testing.Short() {
		t.Skip("it counts millions of clicks")
	}
	const runs = 300
	for name, test := range map[string]struct {
		audience
		// The bounds of the share of runs with a winner. Over so few runs, a true 5% can come out as 8%.
		least, most float64
	}{
		"equal":                          {audience{1000, 0, 50, 0.1, 0.1}, 0, 0.08},
		"equal, with estimated visitors": {audience{2500, 0, 50, 0.1, 0.1}, 0, 0.08},
		"equal, on shared networks":      {audience{1000, 200, 50, 0.1, 0.1}, 0, 0.08},
		"uneven, on shared networks":     {audience{1500, 300, 90, 0.1, 0.1}, 0, 0.08},
		"the heavier is better":          {audience{1500, 0, 80, 0.2, 0.08}, 0.9, 1},
		"the lighter is better":          {audience{1500, 0, 80, 0.08, 0.2}, 0.9, 1},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		wins := 0
		for range runs {
			if verdictOn(test.audience, random).Winner != "" {
				wins++
			}
		}
		share := float64(wins) / runs
		t.Logf("%s: a winner in %.1f%% of runs", name, 100*share)
		if share < test.least || share > test.most {
			t.Errorf("%s: want a winner in %v to %v of the runs, got %v", name, test.least, test.most, share)
		}
	}
}

func TestAWinnerStaysOneAfterItsWeightIsRaised(t *testing.T) {
	var events []clicks.Event
	orders := "click_id\n"
	for i := range 420 {
		e := visit(i, "sale", i)
		e.Variant, e.Weight = []string{"a", "b"}[i%2], 50
		if i >= 400 {
			e.Weight = []float64{90, 10}[i%2]
		}
		if i%10 == 0 || i%50 == 1 {
			orders += e.ID + "\n"
		}
		events = append(events, e)
	}
	q := by(byVariant)
	q.Conversions = readList(t, orders)
	r, err := fromFiles([]string{writeClickFile(t, events...)}, q)
	must(t, err)
	if r.Splits[0].Winner != "a" {
		t.Errorf("got %+v", r.Splits)
	}
}
