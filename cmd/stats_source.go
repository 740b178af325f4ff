package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/clicklog"
	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/clicks/conversions"
	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/rules/report"
)

// statsSource is all that may say where the clicks are.
type statsSource struct {
	files      []string
	clickHouse string
	connect    func() (*client.Client, error)
	// hasOrigin is set by any setting, and namesOrigin only by the command line.
	hasOrigin, namesOrigin bool
}

func (s *statsSource) noteGiven(flags *pflag.FlagSet, files []string) error {
	s.files = files
	s.namesOrigin = given(flags, "origin")
	switch namesClickHouse := given(flags, "clickhouse"); {
	case len(files) > 0 && namesClickHouse:
		return errors.New("give click files or --clickhouse, not both")
	case s.namesOrigin && (len(files) > 0 || namesClickHouse):
		return errors.New("give --origin or another source, not both")
	}
	return nil
}

// counter answers a request. sales is a file of conversions, or nil.
type counter func(ctx context.Context, request stats.Request, sales *os.File) (stats.Printed, error)

// counter picks the source. An origin that only the environment names comes last, since it is there for apply.
func (a *app) counter(s statsSource) (counter, error) {
	rotated, _ := clicklog.Rotated(clicklog.DefaultFile) // a folder that cannot be listed may still have the file
	switch {
	case s.namesOrigin:
		return s.countAtOrigin, nil
	case len(s.files) == 1 && filepath.Ext(s.files[0]) == filepath.Ext(clickstore.DefaultFile):
		return a.countHere(clickstore.FileSource(s.files[0])), nil
	case len(s.files) > 0:
		return a.countHere(stats.Files(s.files)), nil
	case s.clickHouse != "":
		source, err := clickHouseSource(s.clickHouse)
		return a.countHere(source), err
	case exists(clickstore.DefaultFile):
		fmt.Fprintf(a.stderr, "turnout: reading the click store %s\n", clickstore.DefaultFile)
		return a.countHere(clickstore.FileSource(clickstore.DefaultFile)), nil
	case s.hasOrigin && rotated == nil && !exists(clicklog.DefaultFile):
		return s.countAtOrigin, nil
	}
	return a.countHere(stats.Files(append(rotated, clicklog.DefaultFile))), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func clickHouseSource(url string) (stats.Source, error) {
	db, err := clickhouse.New(url)
	if err != nil {
		return nil, usagef("--clickhouse: %v", err)
	}
	return stats.ClickHouse(db), nil
}

func (s statsSource) countAtOrigin(ctx context.Context, request stats.Request, sales *os.File) (stats.Printed, error) {
	origin, err := s.connect()
	if err != nil {
		return stats.Printed{}, err
	}
	defer origin.Close()
	if sales == nil {
		return origin.Stats(ctx, request, nil)
	}
	return origin.Stats(ctx, request, sales)
}

func (a *app) countHere(source stats.Source) counter {
	return func(ctx context.Context, request stats.Request, sales *os.File) (printed stats.Printed, err error) {
		query, err := request.Query()
		if err == nil && sales == os.Stdin {
			query.Conversions, err = conversions.Read("standard input", sales)
		} else if err == nil && sales != nil {
			query.Conversions, err = conversions.Read(sales.Name(), sales)
		}
		if err != nil {
			return printed, err
		}
		answer, err := source(ctx, query)
		if err != nil {
			return printed, err
		}
		a.noteSkipped(answer.Skipped, answer.FirstSkipped)
		return answer.Print(request.Format)
	}
}

func (a *app) noteSkipped(lines int, first string) {
	if lines > 0 {
		fmt.Fprintf(a.stderr, "turnout: skipped %s that held no click, first %s\n", report.Count(lines, "line"), first)
	}
}
