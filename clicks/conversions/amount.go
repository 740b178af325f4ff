package conversions

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Amount is money, or any other value, in ten-thousandths. Whole numbers give the same sum in any order.
type Amount int64

const (
	amountUnits = 10_000
	maxAmount   = 1e12
)

// Float returns the amount in whole units.
func (a Amount) Float() float64 { return float64(a) / amountUnits }

var (
	// currency finds a sign such as $ or R$, a code such as EUR, and a byte that is not UTF-8.
	currency = regexp.MustCompile(`[A-Z]{0,2}\p{Sc}|^[A-Z]{3}|[A-Z]{3}$|kr\.?|zł|Kč|\x{FFFD}`)
	// The two ways to write a number. Groups of two digits are usual in India.
	// One with an exponent has no groups.
	withPoint = regexp.MustCompile(`^((\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\d+(\.\d*)?[eE][+-]?\d+)$`)
	withComma = regexp.MustCompile(`^((\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|\d+(,\d*)?[eE][+-]?\d+)$`)

	errNoNumber  = errors.New("is no number; write it as 1234.50")
	errAmbiguous = errors.New("may have a decimal mark or a thousands separator; write values with two decimals")
	errMixed     = errors.New("has another decimal mark than the rows before it; write all values alike")
)

// bareNumber leaves a cell's digits and marks.
func bareNumber(cell string) (number string, negative bool) {
	number = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\'' || r == '’' {
			return -1
		}
		return r
	}, width.Fold.String(cell))
	number = strings.TrimPrefix(currency.ReplaceAllString(number, ""), "+")
	unsigned := strings.Trim(number, "-−–—()")
	return unsigned, unsigned != number
}

// decimalMark returns that of the first cell which can be read in only one way, or 0.
func decimalMark(rows []row) rune {
	for _, r := range rows {
		number, _ := bareNumber(r.value)
		switch point, comma := withPoint.MatchString(number), withComma.MatchString(number); {
		case point && !comma:
			return '.'
		case comma && !point:
			return ','
		}
	}
	return 0
}

// blanks are the ways in which exports say that there is no value.
var blanks = []string{"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}

func isBlank(cell string) bool { return slices.Contains(blanks, strings.ToLower(cell)) }

func parseAmount(cell string, mark rune) (Amount, error) {
	if isBlank(cell) {
		return 0, nil
	}
	number, negative := bareNumber(cell)
	switch point, comma := withPoint.MatchString(number), withComma.MatchString(number); {
	case number == "" && negative: // accountants write zero as $-
		return 0, nil
	case !point && !comma:
		return 0, errNoNumber
	case mark == 0 && strings.ContainsAny(number, ".,"):
		return 0, errAmbiguous
	case mark == '.' && !point || mark == ',' && !comma:
		return 0, errMixed
	case mark == ',':
		number = strings.Replace(strings.ReplaceAll(number, ".", ""), ",", ".", 1)
	default:
		number = strings.ReplaceAll(number, ",", "")
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || value > maxAmount {
		return 0, errNoNumber
	}
	if negative {
		value = -value
	}
	return Amount(math.Round(value * amountUnits)), nil
}
