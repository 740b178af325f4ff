package importers

import (
	"fmt"
	"regexp"
)

// signs has what gives each format away, the surest first. One without a format cannot be imported.
var signs = []struct {
	sign         *regexp.Regexp
	format, kind string
}{
	{regexp.MustCompile(`"hosting"\s*:`), "firebase", "a firebase.json"},
	{regexp.MustCompile(`"(?:redirects|routes|rewrites)"\s*:\s*\[`), "vercel", "a vercel.json"},
	{regexp.MustCompile(`"shortCode"\s*:`), "shlink", "JSON from Shlink"},
	{regexp.MustCompile(`"long_url"\s*:`), "bitly", "JSON from Bitly"},
	{regexp.MustCompile(`"address"\s*:`), "kutt", "JSON from Kutt"},
	{regexp.MustCompile(`(?m)^\s*\[\[\s*redirects\s*\]\]`), "netlify", "a netlify.toml"},
	{regexp.MustCompile(`(?m)^(?:links|patterns):`), "", "a link file already"},
	{
		regexp.MustCompile(`(?mi)^\s*(?:Rewrite(?:Rule|Engine)|Redirect(?:Match|Permanent)?) `),
		"",
		"Apache's configuration",
	},
	{regexp.MustCompile(`(?m)^\s*(?:(?:location|server) .*\{|(?:rewrite|return) .*;)`), "", "nginx's configuration"},
	{regexp.MustCompile(`^\s*<`), "", "HTML or XML"},
	{regexp.MustCompile(`^\s*[{\[]\s*["{]`), "", "JSON of another kind"},
	{regexp.MustCompile(`(?m)^\s*(?:/|https?://)[^\s,;]*[ \t]+(?:/|https?://)`), "netlify", "Netlify's _redirects"},
	{regexp.MustCompile(`(?m)^"?(?:https?://)?[\w-]+\.[^\s,]+,\s*"?https?://`), "cloudflare", "a Cloudflare list"},
}

// guessFormat names the format that a file looks like, and that kind of file in words.
func guessFormat(src source) (format, kind string) {
	if _, separator := src.findRow(func(r row) bool { return isHeader(r, nil) }); separator != 0 {
		return "csv", "a table with a header"
	}
	const searched = 256 << 10
	for _, s := range signs {
		if s.sign.MatchString(src.text[:min(len(src.text), searched)]) {
			return s.format, s.kind
		}
	}
	return "", ""
}

// readFile reads one file. If next to nothing in it can be used because it is of another format,
// one error says so, in place of a loss for each line.
func (c *collection) readFile(format string, src source) error {
	lines := len(c.lines)
	losses := len(c.losses)
	err := readers[format](c, src)
	used, lost := 0, len(c.losses)-losses
	for _, l := range c.lines[lines:] {
		if l.refusal == nil {
			used++
		} else {
			lost++
		}
	}
	if err == nil && used*10 >= lost {
		return nil
	}
	switch guess, kind := guessFormat(src); {
	case kind == "" || guess == format || guess == "netlify" && format == "cloudflare-pages" && !isTOML(src):
		return err
	case guess != "":
		return fmt.Errorf("%s looks like %s; import it with the format %s, not %s", src.name, kind, guess, format)
	case err != nil:
		return fmt.Errorf("%w (the file looks like %s)", err, kind)
	default:
		return fmt.Errorf("%s is not in the format %s: it looks like %s", src.name, format, kind)
	}
}
