package clicklog

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/fakeclicks"
)

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func read(t *testing.T, content string) (events []clicks.Event, skipped int, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "clicks")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	skipped, err = Read([]string{path}, func(e *clicks.Event) { events = append(events, *e) })
	return events, skipped, err
}

func TestReadsEveryForm(t *testing.T) {
	first := string(fakeclicks.Lines(0, 1))
	rest := string(fakeclicks.Lines(1, 2000))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(first + rest)
	want := slices.Collect(fakeclicks.Lines(0, 2000).Events())
	for name, test := range map[string]struct {
		content string
		skipped int
	}{
		"plain":           {first + rest, 0},
		"joined gzips":    {zipped(first) + zipped(rest), 0},
		"no last newline": {strings.TrimSpace(first + rest), 0},
		"from Windows":    {"\ufeff" + strings.ReplaceAll(first+"\n"+rest, "\n", "\r\n"), 0},
		"from PowerShell": {utf16, 0},
		"torn lines":      {first + first[:90] + "\n" + rest + first[:90], 2},
		"a huge line":     {first + strings.Repeat("x", 3*maxLine) + "\n" + rest, 1},
		"other JSON":      {first + "null\n[]\n{}\n" + `{"time":"2026-03-01T00:00:00Z","msg":"serving"}` + "\n" + `{"slug":"a","time":"9999-01-01T00:00:00Z"}` + "\n" + rest, 5},
		"a field more":    {strings.Replace(first, "{", `{"later":{"x":[1]},`, 1) + rest, 0},
	} {
		if got, skipped, err := read(
			t,
			test.content,
		); err != nil || skipped != test.skipped ||
			!reflect.DeepEqual(got, want) {
			t.Errorf("%s: %d clicks, %d skipped, error %v", name, len(got), skipped, err)
		}
	}
}

// Users keep their click files, so this line must be read the same for good.
func TestTheClickFormatIsFrozen(t *testing.T) {
	const line = `{"id":"0123456789abcdef0123456789abcdef","time":"2026-03-01T12:30:45.678Z","pop":"fra","domain":"go.example.com","slug":"app",` +
		`"rule":"trial","variant":"b","weight":12.5,"to":"https://example.com/b","status":302,"country":"DE","device":"mobile","os":"ios",` +
		`"browser":"safari","language":"de","referrer":"t.co","bot":true,"utm_source":"mail","utm_medium":"email","utm_campaign":"spring",` +
		`"ip":"192.0.2.0","ua_hash":"00112233445566ff"}`
	want := clicks.Event{
		ID:          "0123456789abcdef0123456789abcdef",
		Time:        time.Date(2026, 3, 1, 12, 30, 45, 678e6, time.UTC),
		POP:         "fra",
		Domain:      "go.example.com",
		Slug:        "app",
		Rule:        "trial",
		Variant:     "b",
		Weight:      12.5,
		To:          "https://example.com/b",
		Status:      302,
		Country:     "DE",
		Device:      "mobile",
		OS:          "ios",
		Browser:     "safari",
		Language:    "de",
		Referrer:    "t.co",
		Bot:         true,
		UTMSource:   "mail",
		UTMMedium:   "email",
		UTMCampaign: "spring",
		IP:          "192.0.2.0",
		UAHash:      "00112233445566ff",
	}
	if got, _, err := read(t, line); err != nil || !reflect.DeepEqual(got, []clicks.Event{want}) {
		t.Errorf("got %+v, error %v", got, err)
	}
}

func TestCutGzipIsAnError(t *testing.T) {
	whole := zipped(string(fakeclicks.Lines(0, 100)))
	if _, _, err := read(t, whole[:len(whole)/2]); err == nil ||
		!strings.Contains(err.Error(), "clicks: unexpected EOF") {
		t.Errorf("got %v", err)
	}
}

func FuzzParseAgreesWithEncodingJSON(f *testing.F) {
	for _, text := range fakeclicks.Hostile {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want clicks.Event
		_ = Parse([]byte(text), &got) // must not panic
		event := fakeclicks.Event(1)
		event.Referrer = text[:min(len(text), 1000)]
		line := fakeclicks.Line(event)
		_ = json.Unmarshal(line, &want)
		if Parse(line, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s was read as %+v", line, got)
		}
	})
}
