package useragent

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// sample is a labelled User-Agent. An empty label is not scored.
type sample struct {
	userAgent, os, device, bot string
	weight                     float64
}

func readSamples(t *testing.T, name string) []sample {
	t.Helper()
	folder := os.Getenv("TURNOUT_TEST_DATA")
	if folder == "" {
		t.Skip("TURNOUT_TEST_DATA is not set")
	}
	data, err := os.ReadFile(filepath.Join(folder, "data", name))
	if err != nil {
		t.Fatal(err)
	}
	var samples []sample
	for _, row := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		column := strings.Split(row, "\t")
		s := sample{column[0], column[1], column[2], column[3], 1}
		if len(column) > 5 {
			if s.weight, err = strconv.ParseFloat(column[5], 64); err != nil {
				t.Fatal(err)
			}
		}
		samples = append(samples, s)
	}
	return samples
}

type tally struct{ right, total float64 }

func (y *tally) add(scored, right bool, weight float64) {
	if !scored {
		return
	}
	y.total += weight
	if right {
		y.right += weight
	}
}

// floors are the lowest acceptable percentages.
type floors struct{ os, device, bots, people float64 }

func expectAccuracy(t *testing.T, samples []sample, want floors) {
	t.Helper()
	var systems, devices, bots, people tally
	for _, s := range samples {
		got := Detect(s.userAgent, Hints{})
		systems.add(s.os != "", got.OS == s.os, s.weight)
		devices.add(s.device != "", got.Device == s.device, s.weight)
		bots.add(s.bot == "true", got.Bot, s.weight)
		people.add(s.bot == "false", !got.Bot, s.weight)
	}
	report := func(what string, y tally, floor float64) {
		if floor == 0 {
			return
		}
		percent := y.right / y.total * 100
		t.Logf("%s: %.2f%% of %.4g", what, percent, y.total)
		if y.total == 0 || percent < floor {
			t.Errorf("%s: want at least %v%%", what, floor)
		}
	}
	report("os", systems, want.os)
	report("device", devices, want.device)
	report("bots found", bots, want.bots)
	report("people taken for people", people, want.people)
}

func TestAccuracyOnVariedClients(t *testing.T) {
	samples := readSamples(t, "ua-dev.tsv")
	want := floors{os: 99, device: 92, bots: 97, people: 99}
	t.Run("all", func(t *testing.T) { expectAccuracy(t, samples, want) })

	// Tune rules on the other rows only, so that these show how they generalise.
	var heldOut []sample
	for i := 1; i < len(samples); i += 2 {
		heldOut = append(heldOut, samples[i])
	}
	t.Run("held out", func(t *testing.T) { expectAccuracy(t, heldOut, want) })
}

func TestAccuracyOnTraffic(t *testing.T) {
	expectAccuracy(t, readSamples(t, "ua-traffic.tsv"), floors{os: 99.9, device: 99.9, people: 100})
}
