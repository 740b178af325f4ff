package importers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

type shortURL struct {
	ShortCode, LongURL, Domain, Title string
	ShortURL, DateCreated             string
	Tags                              []string
	ForwardQuery                      *bool
	HasRedirectRules                  bool
	RedirectRules                     []shlinkRule
	VisitsSummary                     struct{ Total int }
	Meta                              struct {
		ValidSince, ValidUntil string
		MaxVisits              *int
	}
	// DeviceLongURLs is what version 3 had in place of rules.
	DeviceLongURLs struct{ Android, IOS, Desktop string }
}

type shlinkRule struct {
	LongURL    string
	Priority   float64
	Conditions []shlinkCondition
}

type shlinkCondition struct{ Type, MatchKey, MatchValue string }

func readShlink(c *collection, src source) error {
	return eachItem(c, src, []string{"shortUrls", "data"}, func(at place, link shortURL) {
		// A link on the default domain has that only in its short URL.
		domain := cmp.Or(link.Domain, c.Domain, parseShortLink(link.ShortURL).domain)
		d := &shortLink{
			address: address{domain, link.ShortCode}, at: at, to: link.LongURL,
			dropsQuery: link.ForwardQuery != nil && !*link.ForwardQuery,
			details: details{
				title: link.Title, tags: link.Tags,
				starts: asRFC3339(link.Meta.ValidSince), expires: asRFC3339(link.Meta.ValidUntil),
			},
		}
		if link.DateCreated != "" || link.VisitsSummary.Total > 0 {
			c.noteStatistics()
		}
		if link.HasRedirectRules && link.RedirectRules == nil {
			d.disable("it has redirect rules that this file does not hold; fetch them into its redirectRules")
		}
		if limit := link.Meta.MaxVisits; limit != nil && link.VisitsSummary.Total >= *limit {
			d.disable(fmt.Sprintf("it has used up its maxVisits of %d", *limit))
		} else if limit != nil {
			d.maxVisits = *limit - link.VisitsSummary.Total
			c.note("max_visits has the visits that were left; only an origin counts them, so serve those links with --api")
		}
		for i, written := range link.orderedRules() {
			if rule, err := c.shlinkRule(written); err != nil {
				c.reportLoss(at, "%s is imported without its rule %d: %v", d.address, i+1, err)
			} else {
				d.rules = append(d.rules, rule)
			}
		}
		c.addShortLink(d)
	})
}

func (link shortURL) orderedRules() []shlinkRule {
	ordered := link.RedirectRules
	urls := link.DeviceLongURLs
	slices.SortStableFunc(ordered, func(a, b shlinkRule) int { return cmp.Compare(a.Priority, b.Priority) })
	byDevice := []struct{ device, to string }{{"android", urls.Android}, {"ios", urls.IOS}, {"desktop", urls.Desktop}}
	for _, old := range byDevice {
		if old.to != "" {
			ordered = append(ordered,
				shlinkRule{LongURL: old.to, Conditions: []shlinkCondition{{Type: "device", MatchValue: old.device}}})
		}
	}
	return ordered
}

func (c *collection) shlinkRule(written shlinkRule) (rules.Rule, error) {
	rule := rules.Rule{To: escapePlaceholders(written.LongURL)}
	if len(written.Conditions) == 0 {
		return rule, errors.New("it has no conditions")
	}
	for _, condition := range written.Conditions {
		if err := c.shlinkCondition(&rule.When, condition); err != nil {
			return rule, err
		}
	}
	return rule, c.checkRule(rule)
}

func (c *collection) shlinkCondition(when *rules.When, condition shlinkCondition) error {
	key, value := condition.MatchKey, condition.MatchValue
	if onQuery := strings.HasSuffix(condition.Type, "query-param"); onQuery && key == "" || !onQuery && value == "" {
		return fmt.Errorf("its condition %q has nothing to match", condition.Type)
	}
	switch condition.Type {
	case "device":
		switch device := strings.ToLower(value); device {
		case "desktop":
			require(when, "device", device)
		case "mobile":
			require(when, "device", "mobile", "tablet")
		default:
			require(when, "os", device)
		}
	case "browser":
		require(when, "browser", strings.ToLower(value))
	case "language":
		require(when, "language", strings.ReplaceAll(value, "_", "-"))
		c.note("a rule on language now reads the visitor's first choice; Shlink also took others with q of 0.9 or more")
	case "query-param":
		require(when, "query."+key, value)
		if value == "" {
			require(when, "has_query", key)
		}
	case "valueless-query-param":
		require(when, "query."+key, "")
		require(when, "has_query", key)
	case "any-value-query-param":
		require(when, "has_query", key)
	case "ip-address":
		require(when, "ip", wildcardNetwork(value))
	case "geolocation-country-code":
		require(when, "country", strings.ToUpper(value))
	case "geolocation-city-name":
		require(when, "city", value)
		c.note("some rules read city, so serve needs a city database: pass it with --geoip")
	case "before-date":
		require(when, "until", asRFC3339(value))
	case "after-date":
		require(when, "from", asRFC3339(value))
	default:
		return fmt.Errorf("the condition %q has no equivalent", condition.Type)
	}
	return nil
}

// wildcardNetwork writes 10.1.*.* as 10.1.0.0/16. A * before a number is no
// range, and is left for the compiler to refuse.
func wildcardNetwork(text string) string {
	fixed, wild := text, 0
	for ; strings.HasSuffix(fixed, ".*"); wild++ {
		fixed = strings.TrimSuffix(fixed, ".*")
	}
	if wild == 0 || strings.Contains(fixed, "*") {
		return text
	}
	return fmt.Sprintf("%s%s/%d", fixed, strings.Repeat(".0", wild), 32-8*wild)
}
