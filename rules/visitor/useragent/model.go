package useragent

import "strings"

// modelFamilies are marks in the names of Android devices. A leading "^" ties a
// mark to the start of the name. The first family to match wins.
var modelFamilies = []struct {
	device string
	marks  []string
}{
	// Phones that would otherwise match a family below.
	{mobile, strings.Fields("coolpad padfone phone")},
	{tablet, strings.Fields(`tab pad ^kf ^sm-t ^sm-x ^sm-p ^gt-p ^gt-n8 ^gt-n5 tb- ^tb3 -w09 -w19 -w29 ^mid ^pmt ^pmp
		^a1- ^a3- ^b1- ^b3- xoom slate transformer wi-fi wifi`)},
	{
		tv,
		strings.Fields(
			"tv box ^aft bravia shield stick dongle projector uhd fhd 4k ^h96 ^x96 ^x88 ^t95 ^mxq ^hk1 ^tx3 ^tx6 ugoos beelink minix mecool tanix zidoo",
		),
	},
	{desktop, strings.Fields(`book inspiron latitude vostro optiplex aspire travelmate extensa pavilion presario
		satellite thinkcentre laptop`)},
}

// deviceOfModel returns "" unless the name gives the kind of device away.
func deviceOfModel(model string) string {
	if model == "" {
		return ""
	}
	for _, family := range modelFamilies {
		for _, mark := range family.marks {
			if mark[0] == '^' && strings.HasPrefix(model, mark[1:]) || mark[0] != '^' && strings.Contains(model, mark) {
				return family.device
			}
		}
	}
	switch {
	case strings.HasPrefix(model, "nexus 7"), strings.HasPrefix(model, "nexus 9"), strings.HasPrefix(model, "nexus 10"):
		return tablet
	case namesScreenSize(model):
		return tv
	}
	return ""
}

// namesScreenSize recognises how televisions are named: a usual size in inches,
// letters, then more, as in "43LF1210" or "KD-55X85".
func namesScreenSize(model string) bool {
	for start := 0; start < len(model); start++ {
		if !isDigit(model[start]) {
			continue
		}
		end := skip(model, start, isDigit)
		switch model[start:end] {
		case "24", "28", "32", "39", "40", "42", "43", "49", "50", "55", "58", "65", "70", "75":
			series := skip(model, end, isLetter)
			if series > end && series+1 < len(model) && (isDigit(model[series]) || model[series] == '-') &&
				len(model)-end >= 4 {
				return true
			}
		}
		start = end
	}
	return false
}
