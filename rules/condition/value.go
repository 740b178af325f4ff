package condition

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Parse reads a value of the variable as an author may write it.
func (v *Variable) Parse(text string) (Value, error) {
	switch {
	case v.Kind == Bool:
		b, err := ParseBool(text)
		return Truth(b), err
	case v.Kind == Number:
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return Value{}, fmt.Errorf("%s is a whole number, not %q", v.Name, text)
		}
		if v.Min != v.Max && (n < v.Min || n > v.Max) {
			return Value{}, v.outOfRange(text)
		}
		return Value{Num: n}, nil
	case v.Spell != nil && text != "":
		spelled, err := v.Spell(text)
		return Value{Text: spelled}, err
	}
	return Value{Text: text}, nil
}

func (v *Variable) outOfRange(what string) error {
	return fmt.Errorf("%s is never %s; it runs from %d to %d", v.Name, what, v.Min, v.Max)
}

// ParseBool reads true and false, and the words that older YAML takes for them.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

// Literal writes a value as it stands in an expression.
func (k Kind) Literal(v Value) string {
	switch k {
	case Bool:
		return strconv.FormatBool(v.Num != 0)
	case Number:
		return strconv.FormatInt(v.Num, 10)
	case Instant:
		return strconv.Quote(time.UnixMicro(v.Num).UTC().Format(time.RFC3339Nano))
	default:
		return strconv.Quote(v.Text)
	}
}

// native returns a value as expr's VM takes it.
func (k Kind) native(v Value, zone *time.Location) any {
	switch k {
	case Bool:
		return v.Num != 0
	case Number:
		return int(v.Num)
	case Instant:
		return time.UnixMicro(v.Num).In(zone)
	default:
		return v.Text
	}
}
