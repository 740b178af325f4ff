package console

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	curlCommand = regexp.MustCompile(`^(?:\$ )?curl(?:\.exe)?\s`)
	// wordPart is $'...', '...', "...", an escaped character or plain text.
	wordPart    = regexp.MustCompile(`(?s)\$'(?:[^'\\]|\\.)*'|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\]`)
	shellWord   = regexp.MustCompile(`(?:` + wordPart.String() + `)+`)
	caretEscape = regexp.MustCompile(`(?s)\^(.)`)
	quoteEscape = regexp.MustCompile("\\\\([\"\\\\$`])")
)

// headerOfOption has curl's options that stand for one header.
var headerOfOption = map[string]string{
	"-A": "User-Agent", "--user-agent": "User-Agent",
	"-e": "Referer", "--referer": "Referer",
	"-b": "Cookie", "--cookie": "Cookie",
}

// optionsWithText are others whose value may look like a URL.
var optionsWithText = []string{"-H", "--header", "-d", "--data", "--data-raw", "--data-binary", "-x", "--proxy"}

// readCurl takes the query and the headers from a command, as browsers copy it for bash or for
// Windows' cmd. The command is never run.
func (p *pasted) readCurl(command string) error {
	if strings.Contains(command, ` ^"`) || strings.Contains(command, " ^\n") {
		command = caretEscape.ReplaceAllString(command, "$1")
	}
	command = strings.ReplaceAll(command, "\\\n", " ")
	if strings.TrimSpace(shellWord.ReplaceAllString(command, "")) != "" {
		return errors.New("this cURL command has a quote that is not closed; paste all of it")
	}
	words := shellWord.FindAllString(command, -1)
	for i := range words {
		words[i] = wordPart.ReplaceAllStringFunc(words[i], unquote)
	}
	var errs []error
	for i, option := range words {
		var value string
		switch {
		case len(option) > 2 && option[0] == '-' && option[1] != '-':
			option, value = option[:2], option[2:] // as in -H'Accept: */*'
		case i+1 < len(words):
			value = words[i+1]
		}
		if name := headerOfOption[option]; name != "" {
			errs = append(errs, p.add(name, value))
		} else if option == "-H" || option == "--header" {
			name, value, _ := strings.Cut(value, ":")
			errs = append(errs, p.add(name, value))
		}
		isURL := strings.Contains(option, "/") && option[0] != '-'
		if isURL && i > 0 && !slices.Contains(optionsWithText, words[i-1]) && headerOfOption[words[i-1]] == "" {
			p.takeQuery(option)
		}
	}
	if p.headers["User-Agent"] == "" {
		p.headers["User-Agent"] = "curl/8.0" // curl names itself, and so counts as a bot
	}
	return errors.Join(errs...)
}

func unquote(part string) string {
	switch {
	case strings.HasPrefix(part, "$'"):
		return unescape(part[2 : len(part)-1])
	case part[0] == '\'':
		return part[1 : len(part)-1]
	case part[0] == '"':
		return quoteEscape.ReplaceAllString(part[1:len(part)-1], "$1")
	}
	return strings.TrimPrefix(part, `\`)
}

// unescape reads the inside of $'...', whose escapes are those of C.
func unescape(text string) string {
	var plain strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			r, rest = rune(text[0]), text[1:] // bash keeps an unknown escape as it is
		}
		plain.WriteRune(r)
		text = rest
	}
	return plain.String()
}
