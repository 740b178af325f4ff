package console

import (
	"context"

	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/origin/api"
)

// Traffic returns the clicks that people, and not bots, made on a link.
type Traffic func(ctx context.Context, link api.ID) ([]stats.Answer, error)

// TrafficOnce counts every link's clicks now, as suits files. skipped is the lines that held no click.
func TrafficOnce(ctx context.Context, from stats.Source) (traffic Traffic, skipped int, err error) {
	report, err := stats.CountAnswers(ctx, from)
	if err != nil {
		return nil, 0, err
	}
	answers := byLink(report)
	return func(_ context.Context, link api.ID) ([]stats.Answer, error) { return answers[link], nil }, report.Skipped, nil
}

// LiveTraffic counts a link's clicks each time that the page shows it.
func LiveTraffic(from stats.Source) Traffic {
	return func(ctx context.Context, link api.ID) ([]stats.Answer, error) {
		report, err := stats.CountAnswers(ctx, from, link.String())
		if err != nil {
			return nil, err
		}
		return byLink(report)[link], nil
	}
}

func byLink(report *stats.Report) map[api.ID][]stats.Answer {
	answers := map[api.ID][]stats.Answer{}
	for _, answer := range report.Answers {
		link := api.ID{Domain: answer.Domain, Slug: answer.Slug}
		answers[link] = append(answers[link], answer)
	}
	return answers
}
