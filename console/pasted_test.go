package console

import (
	"bufio"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
	"Version/18.5 Mobile/15E148 Safari/604.1"

var copiedHeaders = map[string]string{
	"Accept-Language": "de-AT,de;q=0.9",
	"Cookie":          `id=secret; note="it's 100%a!"`,
	"Referer":         "https://t.co/abc",
	"User-Agent":      iPhone,
}

// copies has one request in each of the forms that it is copied in.
var copies = map[string]string{
	"Chromium, over HTTP/2": `:authority
go.example.com
:method
GET
:path
/app
:scheme
https
accept-language
de-AT,de;q=0.9
cookie
id=secret; note="it's 100%a!"
referer
https://t.co/abc
sec-ch-ua-model
user-agent
` + iPhone + "\n",
	"older Chromium, with the heading": `Response Headers
Location:
https://example.com/
Request Headers
Raw
:authority:
go.example.com
Accept-Language:
de-AT,de;q=0.9
Cookie:
id=secret; note="it's 100%a!"
Referer:
https://t.co/abc
User-Agent:
` + iPhone,
	"raw": "GET /app HTTP/1.1\r\nHost: go.example.com\r\n:path: /app\r\nX-Empty:\r\n" +
		"Accept-Language:de-AT,de;q=0.9\r\ncookie: id=secret\r\ncookie: note=\"it's 100%a!\"\r\n" +
		"Referer:\r\nhttps://t.co/abc\r\nUser-Agent\t" + iPhone + "\r\n\r\n",
	"Firefox's JSON": `{
	"Anfragekopfzeilen (512 B)": {
		"headers": [
			{"name": "Accept-Language", "value": "de-AT,de;q=0.9"},
			{"name": "Cookie", "value": "id=secret; note=\"it's 100%a!\""},
			{"name": "Host", "value": "go.example.com"},
			{"name": "Referer", "value": "https://t.co/abc"},
			{"name": "User-Agent", "value": "` + iPhone + `"}
		]
	}
}`,
	"cURL for bash": `curl 'https://go.example.com/app' \
  -H 'accept-language: de-AT,de;q=0.9' \
  -b $'id=secret; note="it\'s 100%a\u0021"' \
  -H 'x-empty;' \
  -H 'referer: https://t.co/abc' \
  -H 'user-agent: ` + iPhone + `' \
  --compressed`,
	"cURL for cmd": `curl ^"https://go.example.com/app^" ^
  -H ^"accept-language: de-AT,de;q=0.9^" ^
  -b ^"id=secret; note=^\^"it's 100^%^a^!^\^"^" ^
  -H ^"referer: https://t.co/abc^" ^
  -H ^"user-agent: ` + iPhone + `^"`,
	"cURL by hand": `$ curl -sI -A "` + iPhone + `" -e https://t.co/abc -H'Accept-Language: de-AT,de;q=0.9' ` +
		`--cookie 'id=secret; note="it'\''s 100%a!"' go.example.com/app`,
}

func TestEveryFormOfARequestIsRead(t *testing.T) {
	for form, text := range copies {
		for _, text := range []string{text, "\ufeff\n " + strings.ReplaceAll(text, "\n", "\r\n")} {
			if got, err := parsePasted(text); err != nil || !maps.Equal(got.headers, copiedHeaders) {
				t.Errorf("%s: %q, %v", form, got.headers, err)
			}
		}
	}
	const firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	for _, agent := range []string{iPhone, firefox, "curl/8.5.0", "Twitterbot"} {
		if got := must(parsePasted(`"` + agent + "\"\n")); got.headers["User-Agent"] != agent {
			t.Errorf("%s: %q", agent, got.headers)
		}
	}
}

// chromiumCopies returns one request by an Android phone, as the developer tools of Chromium 156
// gave it: selected with the mouse and copied, in their raw view, and by "Copy as cURL".
func chromiumCopies(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, path := range must(filepath.Glob("testdata/chromium/*.txt")) {
		texts[filepath.Base(path)] = string(must(os.ReadFile(path)))
	}
	if len(texts) == 0 {
		t.Fatal("the copies are missing")
	}
	return texts
}

func TestWhatChromiumCopiesIsWhatItSent(t *testing.T) {
	texts := chromiumCopies(t)
	sent := must(http.ReadRequest(bufio.NewReader(strings.NewReader(texts["raw.txt"] + "\r\n")))).Header
	for form, text := range texts {
		got := must(parsePasted(text)).headers
		if len(got) < len(sent)-1 { // cURL leaves out Accept-Encoding, and one selection misses Accept
			t.Errorf("%s: only %q", form, got)
		}
		for name, value := range got {
			if value != sent.Get(name) {
				t.Errorf("%s: %s is %q, but %q was sent", form, name, value, sent.Get(name))
			}
		}
	}
}

func TestCurlByItselfIsABot(t *testing.T) {
	if a := must(
		open(t, links).try(visit{Link: "beta", Headers: "curl -I https://go.example.com/beta"}),
	); a.Status != 403 {
		t.Errorf("%d %s", a.Status, a.Summary)
	}
}

func TestAPasteThatIsCutShortSaysSo(t *testing.T) {
	for want, text := range map[string]string{
		"not closed": "curl https://example.com -H 'Accept: text",
		"cut short":  copies["Firefox's JSON"][:80],
	} {
		if _, err := parsePasted(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
