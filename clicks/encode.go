package clicks

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"net/netip"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/debris"
)

// maxVisitorText bounds each field that a visitor chooses.
const maxVisitorText = 256

// Encoder writes clicks as JSON without allocating. It serves one goroutine at
// a time. A test holds its output equal to encoding/json's for Event.
type Encoder struct {
	variables  [len(variableKeys)]rules.Ref
	bot, inApp rules.Ref
	line       []byte

	second     int64
	secondText []byte
}

var variableKeys = [...]string{"country", "device", "os", "browser", "language", "referrer"}

// variableLabels has the JSON that comes before each of their values.
var variableLabels = func() (labels [len(variableKeys)]string) {
	for i, key := range variableKeys {
		labels[i] = `,"` + key + `":`
	}
	return labels
}()

// NewEncoder returns an Encoder for decisions made with that compiler.
func NewEncoder(compiler *rules.Compiler) *Encoder {
	c := &Encoder{bot: compiler.Ref("bot"), inApp: compiler.Ref("in_app")}
	for i, name := range variableKeys {
		c.variables[i] = compiler.Ref(name)
	}
	return c
}

// Encode returns the click for the decision that e has just made. The result
// is valid until the next call.
func (c *Encoder) Encode(e *rules.Evaluator, r *rules.Request, d *rules.Decision) Batch {
	b := e.TakeClickID(append(c.line[:0], `{"id":"`...))
	b = c.appendTime(append(b, `","time":"`...), r.Now)
	b = appendText(append(b, `","pop":`...), r.POP)
	b = appendText(append(b, `,"domain":`...), d.Link.Domain())
	b = appendText(append(b, `,"slug":`...), d.Link.Slug())
	b = appendText(append(b, `,"rule":`...), d.Rule)
	b = appendText(append(b, `,"variant":`...), d.Variant)
	b = appendWeight(append(b, `,"weight":`...), d.Weight)
	b = appendText(append(b, `,"to":`...), d.To)
	b = strconv.AppendInt(append(b, `,"status":`...), int64(d.Status), 10)
	for i := range variableKeys {
		b = appendVisitorText(append(b, variableLabels[i]...), e.Read(c.variables[i]))
	}
	b = strconv.AppendBool(append(b, `,"bot":`...), e.Read(c.bot) == "true")
	campaign := debris.CampaignOf(cmp.Or(e.Request(), r).Query)
	b = appendVisitorText(append(b, `,"utm_source":`...), campaign.Source)
	b = appendVisitorText(append(b, `,"utm_medium":`...), campaign.Medium)
	b = appendVisitorText(append(b, `,"utm_campaign":`...), campaign.Name)
	b = append(appendNetwork(append(b, `,"ip":"`...), r.IP), `","ua_hash":"`...)
	if userAgent := r.Header("User-Agent"); userAgent != "" {
		var number [8]byte
		binary.BigEndian.PutUint64(number[:], xxhash.Sum64String(userAgent))
		b = hex.AppendEncode(b, number[:])
	}
	b = c.appendOptional(append(b, '"'), e, r, d.Link)
	c.line = append(b, "}\n"...)
	return c.line
}

// appendOptional appends the fields that are left out when they are empty.
func (c *Encoder) appendOptional(b []byte, e *rules.Evaluator, r *rules.Request, link *rules.Link) []byte {
	if tags := link.Plan().Tags; tags != 0 {
		b = append(b, `,"tags":`...)
		b = append(b, link.Destination(tags.Plus(0))...)
	}
	if app := e.Read(c.inApp); app != "" {
		b = appendVisitorText(append(b, `,"in_app":`...), app)
	}
	if link.IsPattern() || link.Slug() == rules.NotFoundSlug {
		b = appendVisitorText(append(b, `,"path":`...), r.Path)
	}
	return b
}

func (c *Encoder) appendTime(b []byte, t time.Time) []byte {
	if second := t.Unix(); second != c.second || c.secondText == nil {
		c.second = second
		c.secondText = t.UTC().AppendFormat(c.secondText[:0], "2006-01-02T15:04:05.")
	}
	const digits = "0123456789"
	milli := t.Nanosecond() / 1e6
	return append(append(b, c.secondText...), digits[milli/100], digits[milli/10%10], digits[milli%10], 'Z')
}

func appendWeight(b []byte, weight float64) []byte {
	if whole := int64(weight); float64(whole) == weight {
		return strconv.AppendInt(b, whole, 10)
	}
	return strconv.AppendFloat(b, weight, 'f', -1, 64)
}

// networkBits is how much of an address a click keeps.
func networkBits(addr netip.Addr) int {
	if addr.Is4() {
		return 24
	}
	return 48
}

func appendNetwork(b []byte, addr netip.Addr) []byte {
	addr = addr.Unmap()
	network, _ := addr.Prefix(networkBits(addr))
	return network.Addr().AppendTo(b)
}

func appendVisitorText(b []byte, text string) []byte {
	if len(text) > maxVisitorText {
		end := maxVisitorText
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end]
	}
	return appendText(b, text)
}

// needsEscape has 1 for the bytes that JSON must escape, and 2 for non-ASCII.
var needsEscape = func() (table [256]byte) {
	for c := range table {
		if c < ' ' || c == '"' || c == '\\' {
			table[c] = 1
		} else if c >= utf8.RuneSelf {
			table[c] = 2
		}
	}
	return table
}()

func appendText(b []byte, text string) []byte {
	var found byte
	for i := range len(text) {
		found |= needsEscape[text[i]]
	}
	if found == 0 || found == 2 && utf8.ValidString(text) {
		return append(append(append(b, '"'), text...), '"')
	}
	return appendEscaped(b, text)
}

func appendEscaped(b []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always marshals
	return append(b, quoted...)
}
