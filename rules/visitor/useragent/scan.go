package useragent

import "strings"

// clues is what one pass over a User-Agent's words finds.
type clues struct {
	text   string // in lower case
	model  string // the Android device's name, in lower case
	traits trait
	app    int // one more than an index into apps; 0 for none
}

func (c *clues) has(anyOf trait) bool { return c.traits&anyOf != 0 }

// scan looks up each run of letters, alone and with the digits that follow it.
// Whole words keep "Microsoft" from reading as "CrOS".
func scan(userAgent string) clues {
	text := strings.ToLower(userAgent)
	c := clues{text: text, model: androidModel(text)}
	for start := 0; start < len(text); start++ {
		if !isLetter(text[start]) {
			continue
		}
		end := skip(text, start, isLetter)
		word := text[start:end]
		meaning, listed := vocabulary[word]
		if withDigits := skip(text, end, isDigit); withDigits > end {
			c.traits |= vocabulary[text[start:withDigits]].traits
		}
		if !listed {
			meaning.traits = traitsOfParts(word)
		}
		if meaning.traits&topLevelDomain != 0 && endsHostName(text, start, end) {
			meaning.traits |= contactAddress
		}
		// A phone may be called Spider, or Line.
		if (meaning.traits&botTraits != 0 || meaning.app != 0) && strings.Contains(c.model, word) {
			meaning.traits &^= botTraits
			meaning.app = 0
		}
		c.traits |= meaning.traits
		if meaning.app != 0 && (c.app == 0 || meaning.app < c.app) {
			c.app = meaning.app
		}
		start = end
	}
	return c
}

// traitsOfParts reads a word that is not in the vocabulary, such as "ahrefsbot".
func traitsOfParts(word string) trait {
	const shortestPart = 3
	if len(word) < shortestPart {
		return 0
	}
	var found trait
	if strings.HasPrefix(word, "iphone") { // with its model, as in "iPhoneXR"
		found = iPhone
	}
	for i := 0; i+shortestPart <= len(word); i++ {
		for _, part := range partsByInitial[word[i]-'a'] {
			if part.text[1] == word[i+1] && strings.HasPrefix(word[i:], part.text) {
				found |= part.traits
			}
		}
	}
	return found
}

// endsHostName tells "example.com" from ".NET" and "org.example.app".
func endsHostName(text string, start, end int) bool {
	follows := start >= 2 && text[start-1] == '.' && isLetter(text[start-2])
	continues := end+1 < len(text) && text[end] == '.' && isLetter(text[end+1])
	return follows && !continues
}

// androidModel finds "pixel 8" in "(linux; android 14; en-us; pixel 8 build/x; wv)".
func androidModel(text string) string {
	_, rest, _ := strings.Cut(text, "android ")
	rest, _, _ = strings.Cut(rest, ")")
	rest, _, _ = strings.Cut(rest, "build/")
	rest, _, _ = strings.Cut(rest, "applewebkit")
	_, rest, _ = strings.Cut(rest, ";")
	for field := range strings.SplitSeq(rest, ";") {
		field = strings.TrimSpace(field)
		isLocale := len(field) <= 2 ||
			len(field) <= 5 && (field[2] == '-' || field[2] == '_') && isLetter(field[len(field)-1])
		if !isLocale && field != "harmonyos" {
			return field
		}
	}
	return ""
}

func skip(text string, i int, while func(byte) bool) int {
	for i < len(text) && while(text[i]) {
		i++
	}
	return i
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
