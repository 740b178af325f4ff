package stats

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// byAnswer is a breakdown for programs, which stats does not offer. Its rows are a Report's Answers.
const byAnswer = "answer"

// Answer is the clicks of a link that one rule and variant sent to one destination.
type Answer struct {
	Domain, Slug, Rule, Variant, To string
	Status                          int
	Clicks                          int64
	// First and Last are in Unix seconds.
	First, Last int64
}

var answerDimension = dimension{
	sql: "concat(`domain`, '\\0', slug, '\\0', `rule`, '\\0', `variant`, '\\0', toString(`status`), '\\0', `to`)",
	of: func(c *click) string {
		return strings.Join([]string{c.Domain, c.Slug, c.Rule, c.Variant, strconv.Itoa(c.Status), c.To}, separator)
	},
}

// CountAnswers fills in a Report's Answers, for people and not bots. The links are as in a Query.
func CountAnswers(ctx context.Context, from Source, links ...string) (*Report, error) {
	return from(ctx, &Query{Links: links, By: []string{byAnswer}, KeepAll: true, Zone: time.UTC})
}

func answersOf(t *table) (answers []Answer) {
	for _, key := range slices.Sorted(maps.Keys(t.entries)) {
		e := t.entries[key]
		parts := strings.SplitN(key, separator, 6)
		status, _ := strconv.Atoi(parts[4]) // only a forged click has other text here
		answers = append(answers, Answer{
			Domain: parts[0], Slug: parts[1], Rule: parts[2], Variant: parts[3], Status: status, To: parts[5],
			Clicks: e.clicks, First: e.first, Last: e.last,
		})
	}
	return answers
}
