package fakeclicks

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/clicks"
)

// Campaign returns two weeks of clicks by that many visitors, oldest first, and a shop's CSV of their orders.
// In the split of spring-sale the variant video does better. In that of spring-app, both are equal.
func Campaign(visitors int) (events []clicks.Event, orders string) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the same every time
	// skewed prefers the first values.
	skewed := func(values ...string) string {
		return values[int(float64(len(values))*random.Float64()*random.Float64())]
	}
	orders = "order,click_id,value\n"
	for i := range visitors {
		day := []int{1, 2, 2, 2, 3, 3, 4, 5, 8, 9, 9, 10, random.IntN(14), random.IntN(14)}[random.IntN(14)]
		e := Event(10 * i)
		e.Time = Start.AddDate(0, 0, day).Add(time.Duration(random.IntN(23*3600)) * time.Second)
		e.Domain, e.Rule, e.Variant, e.Weight = "", "default", "", 0
		e.UTMSource, e.UTMMedium, e.UTMCampaign = "", "", ""
		e.Slug = skewed("spring-sale", "spring-app", "spring-lookbook", "spring-gift", "spring-podcast", "spring-poster")
		e.Country = skewed("US", "DE", "GB", "FR", "BR", "JP")
		e.Device = skewed("mobile", "desktop", "tablet")
		e.Referrer = skewed("", "instagram.com", "t.co", "news.example.org")
		e.To = "https://shop.example.com/?utm_campaign=" + skewed("spring27", "early-bird", "referrals") +
			"&utm_source=" + skewed("newsletter", "instagram", "podcast", "poster")
		e.Tags = []string{"spring"}
		e.Bot = i%25 == 0
		rate := 0.04
		if e.Slug == "spring-sale" || e.Slug == "spring-app" {
			e.Variant, e.Weight = []string{"photo", "video"}[random.IntN(2)], 50
		}
		if e.Slug == "spring-sale" && e.Variant == "video" {
			rate = 0.08
		}
		if !e.Bot && random.Float64() < rate {
			orders += fmt.Sprintf("%d,%s,%d.90\n", i, e.ID, 19+random.IntN(60))
		}
		events = append(events, e)
		for again := 1; again < 10 && random.IntN(4) == 0; again++ {
			e.ID = Event(10*i + again).ID
			e.Time = e.Time.Add(time.Duration(1+random.IntN(90)) * time.Second)
			events = append(events, e)
		}
	}
	slices.SortStableFunc(events, func(a, b clicks.Event) int { return a.Time.Compare(b.Time) })
	return events, orders
}
