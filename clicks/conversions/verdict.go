package conversions

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// z is the number of standard errors in a 95% interval.
	z = 1.96
	// leadChance is how often chance alone may give one variant a winning lead over another. Either can
	// have it, so equal variants get a winner in at most 4% of reports. leadZ is that in standard errors.
	leadChance = 0.02
	leadZ      = 2.054
	// No winner is named below these sizes.
	minVisitors  = 30 // of each variant
	minConverted = 10 // of the whole split
)

// Sample is some visitors, and how many of them converted.
type Sample struct {
	Name                string
	Visitors, Converted int64
	// CountError is the relative standard error that estimated counts add to the rate.
	CountError float64
	// LowestWeight and HighestWeight are those that a variant had at any of its clicks.
	LowestWeight, HighestWeight float64
}

// Rate is the share of visitors who converted, from 0 to 1.
func (s Sample) Rate() float64 {
	return min(float64(s.Converted)/float64(max(s.Visitors, 1)), 1)
}

// Interval is Wilson's 95% interval of the rate, widened by the error of the counts.
// Without that, millions of visitors would make the error of an estimate look like a win.
func (s Sample) Interval() (low, high float64) { return s.interval(z) }

func (s Sample) interval(z float64) (low, high float64) {
	n, rate := float64(max(s.Visitors, 1)), s.Rate()
	centre := (rate*n + z*z/2) / (n + z*z)
	half := z * math.Sqrt(rate*(1-rate)*n+z*z/4) / (n + z*z)
	counting := z * rate * s.CountError
	return max(rate-math.Hypot(rate-(centre-half), counting), 0), min(rate+math.Hypot(centre+half-rate, counting), 1)
}

// Verdict says which variant beats every other one, or else what is missing.
type Verdict struct{ Winner, Missing string }

// Judge compares the leader with each other variant. More variants need no stricter level: the
// leader must also beat the runner-up, which is then closer.
func Judge(variants []Sample) Verdict {
	var converted int64
	var ready []Sample
	var missing []string
	for _, variant := range variants {
		converted += variant.Converted
		if variant.Visitors >= minVisitors {
			ready = append(ready, variant)
		} else {
			missing = append(missing,
				fmt.Sprintf("%s has %d of the %d visitors that it needs", variant.Name, variant.Visitors, minVisitors))
		}
	}
	switch {
	case len(variants) < 2:
		missing = []string{"only one variant has had visitors"}
	case converted < minConverted:
		missing = append(
			missing,
			fmt.Sprintf("the split has %d of the %d converted visitors that it needs", converted, minConverted),
		)
	case len(ready) > 1:
		leader := slices.MaxFunc(ready, func(a, b Sample) int { return cmp.Compare(a.Rate(), b.Rate()) })
		standing, beatsAll := leader.standingAmong(ready)
		if beatsAll && missing == nil {
			return Verdict{Winner: leader.Name}
		}
		missing = append(standing, missing...)
	}
	return Verdict{Missing: strings.Join(missing, "; ")}
}

// standingAmong describes the leader's lead over the others.
func (s Sample) standingAmong(variants []Sample) (standing []string, beatsAll bool) {
	var beaten []string
	for _, other := range variants {
		switch {
		case other == s:
		case s.asCrowdedAs(other).beats(other):
			beaten = append(beaten, other.Name)
		case s.Rate() == other.Rate():
			standing = append(standing, fmt.Sprintf("%s and %s are level, and need more visitors", s.Name, other.Name))
		case s.beats(other):
			standing = append(standing, fmt.Sprintf(
				"%s may lead %s only because more of its people share a network; give them equal weights", s.Name, other.Name))
		default:
			standing = append(standing, fmt.Sprintf("the lead of %s over %s could be chance, and needs %s",
				s.Name, other.Name, s.visitorsToBeat(other)))
		}
	}
	beatsAll = standing == nil
	if beaten != nil {
		standing = slices.Insert(standing, 0, s.Name+" clearly beats "+strings.Join(beaten, " and "))
	}
	return standing, beatsAll
}

// beats asks two things of a lead. Fisher's exact test holds however few the conversions and however
// uneven the weights. Newcombe's interval also allows for the error of estimated counts.
func (s Sample) beats(other Sample) bool {
	return s.Rate()-other.Rate() > s.marginOver(other) && s.chanceOfLead(other) <= leadChance
}

func (s Sample) marginOver(other Sample) float64 {
	low, _ := s.interval(leadZ)
	_, high := other.interval(leadZ)
	return math.Hypot(s.Rate()-low, high-other.Rate())
}

// chanceOfLead is how often the sample would get at least its share of the conversions of both, if they fell at random.
func (s Sample) chanceOfLead(other Sample) (chance float64) {
	converted := s.Converted + other.Converted
	all := logChoose(s.Visitors+other.Visitors, converted)
	for own := s.Converted; own <= min(converted, s.Visitors); own++ {
		term := math.Exp(logChoose(s.Visitors, own) + logChoose(other.Visitors, converted-own) - all)
		chance += term
		if term <= chance*1e-9 {
			break
		}
	}
	return chance
}

func logChoose(n, k int64) float64 {
	logFactorial := func(n int64) float64 {
		log, _ := math.Lgamma(float64(n + 1))
		return log
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// visitorsToBeat says how much larger a test must grow for the same rates to give a win.
func (s Sample) visitorsToBeat(other Sample) string {
	grown := func(s Sample, times int64) Sample {
		s.Visitors *= times
		s.Converted *= times
		return s
	}
	for _, times := range []int64{2, 3, 5, 10, 20} {
		if grown(s, times).beats(grown(other, times)) {
			return fmt.Sprintf("up to %d times the visitors", times)
		}
	}
	return "over 20 times the visitors"
}

// asCrowdedAs takes away the lead that a variant has only because its weight is higher.
//
// People with one browser on one network count as one visitor. Say ten of them share each network, and
// the weights are 90 and 10. A visitor of the first variant then stands for nine people, and one of the
// second for one, so the first seems to convert far better. It is therefore given at least as many
// visitors as the weights imply. If they were edited, the ratio that implies the fewest is used.
func (s Sample) asCrowdedAs(other Sample) Sample {
	if other.HighestWeight > 0 && s.LowestWeight > other.HighestWeight {
		s.Visitors = max(s.Visitors, int64(float64(other.Visitors)*s.LowestWeight/other.HighestWeight))
	}
	return s
}
