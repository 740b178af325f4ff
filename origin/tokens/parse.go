package tokens

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

const form = "write NAME: {token: SECRET, access: read, write or pop}"

var (
	yamlLine = regexp.MustCompile(`(?:line |\bL)(\d+)`)
	// entryText is a line, with the indented lines, comments and empty lines after it.
	entryText = regexp.MustCompile(`.+(?:\n+[\s#].*)*`)
)

// reading is what one version of the file says.
type reading struct {
	// tokens has the sound entries.
	tokens set
	faults []error
	// broken is set if the file is not valid YAML. An entry may then seem to say more than was meant.
	broken bool
	// silent is set if the file cannot be read, or is nonsense in which no word could be a secret.
	silent bool
}

// parse never quotes the file in a fault, since any word of a faulty one may be a secret.
func parse(data []byte) reading {
	read := readEntries(data)
	if before, _, found := bytes.Cut(data, []byte("\u00a0")); found && read.faults != nil {
		read.faults[0] = fmt.Errorf("%w; line %d has a no-break space, which needs to be a plain space",
			read.faults[0], 1+bytes.Count(before, []byte("\n")))
	}
	return read
}

func readEntries(data []byte) reading {
	read := reading{tokens: set{}}
	err := read.addDocuments(data, map[string]bool{})
	if err == nil {
		return read
	}
	// One entry's broken YAML must not keep the changes to the others from applying.
	read = reading{tokens: set{}, broken: true}
	names := map[string]bool{}
	for _, entry := range entryText.FindAll(data, -1) {
		_ = read.addDocuments(entry, names) // err says it, with the right line
	}
	read.faults = []error{err}
	read.silent = !slices.ContainsFunc(strings.Fields(string(data)), func(word string) bool { return !IsShort(word) })
	return read
}

// addDocuments adds the entries of some YAML, or their faults. It fails if it cannot tell the entries apart.
func (r *reading) addDocuments(data []byte, names map[string]bool) error {
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return notYAML(err)
		}
		root := document.Content[0]
		if root.Kind != yaml.MappingNode && root.Tag != "!!null" {
			return faultAt(root, form)
		}
		for pair := range slices.Chunk(root.Content, 2) {
			if err := r.add(pair[0], resolve(pair[1]), names); err != nil {
				r.faults = append(r.faults, err)
				r.disable(resolve(pair[1]))
			}
		}
	}
}

func (r *reading) add(name, fields *yaml.Node, names map[string]bool) error {
	token, err := parseToken(name, fields)
	switch {
	case err != nil:
		return err
	case token.email != "" && r.tokens[token.key()] != nil:
		return faultAt(name, "another name has the same email")
	case names[token.Name]:
		return faultAt(name, "this name is given twice")
	case r.tokens[hashOf(token.secret)] != nil:
		return faultAt(name, "another name has the same token; give each its own")
	case token.email == "" && IsShort(token.secret):
		return fmt.Errorf("line %d: this entry is disabled, because %w", name.Line, ErrShort)
	}
	names[token.Name] = true
	r.tokens[token.key()] = token
	return nil
}

// disable takes all access from the person of a faulty entry, which may have been meant to limit them.
func (r *reading) disable(fields *yaml.Node) {
	for i := 0; i+1 < len(fields.Content); i += 2 {
		if email, ok := parseEmail(resolve(fields.Content[i+1]).Value); ok {
			r.tokens[key{email: email}] = &Token{}
		}
	}
}

var emailAddress = regexp.MustCompile(`^(\*|[^@\s*]+)@[^@\s*]+$`)

func parseEmail(written string) (email string, ok bool) {
	// Other letters stay as they are, since some of them would become those of another address.
	email = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, strings.TrimSpace(written))
	return email, emailAddress.MatchString(email)
}

func notYAML(err error) error {
	const advice = "this is not valid YAML in UTF-8; indent with spaces, and quote a token that holds punctuation"
	if line := yamlLine.FindStringSubmatch(err.Error()); line != nil {
		return fmt.Errorf("line %s: %s", line[1], advice)
	}
	return errors.New(advice)
}

func faultAt(node *yaml.Node, message string) error {
	return fmt.Errorf("line %d: %s", node.Line, message)
}

func resolve(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

func isName(text string) bool {
	return text != "" && len(text) <= 100 && !strings.ContainsFunc(text, unicode.IsControl)
}

func parseToken(name, fields *yaml.Node) (token *Token, err error) {
	if fields.Kind != yaml.MappingNode {
		return nil, faultAt(name, form)
	}
	if !isName(name.Value) {
		return nil, faultAt(name, "a name is one line of up to 100 bytes")
	}
	token = &Token{Name: name.Value}
	seen := map[string]bool{}
	for pair := range slices.Chunk(fields.Content, 2) {
		key, value := pair[0], resolve(pair[1])
		if seen[key.Value] {
			return nil, faultAt(key, "this key is given twice")
		}
		seen[key.Value] = true
		switch key.Value {
		case "token":
			if value.Tag != "!!null" {
				token.secret = strings.TrimSpace(value.Value)
			}
		case "email":
			var ok bool
			if token.email, ok = parseEmail(value.Value); !ok {
				return nil, faultAt(key, `an email is one address, or "*@example.com" in quotes`)
			}
		case "access":
			token.Access = map[string]Access{"read": Read, "write": Write, "pop": POP}[strings.ToLower(value.Value)]
		case "owner":
			token.Owner = strings.TrimSpace(value.Value)
			if value.Tag == "!!null" || !isName(token.Owner) {
				return nil, faultAt(key, "an owner is one line of up to 100 bytes; leave it out to allow all")
			}
		case "domains":
			if token.Scope, err = parseDomains(value); err != nil {
				return nil, err
			}
		default:
			hint := suggest.Hint(key.Value, []string{"token", "email", "access", "domains", "owner"})
			return nil, faultAt(key, "the keys are token or email, access, domains and owner"+hint)
		}
	}
	if token.email != "" && (seen["token"] || token.Access == POP) {
		return nil, faultAt(name, "a person has an email in place of a token, and access: read or write")
	}
	if token.email+token.secret == "" || strings.ContainsFunc(token.secret, unicode.IsControl) {
		return nil, faultAt(name, "it needs a token, which is one line of text")
	}
	if token.Access == 0 {
		return nil, faultAt(name, "it needs access: read, write or pop")
	}
	if token.Access == POP && (token.Scope != nil || token.Owner != "") {
		return nil, faultAt(name, "a POP serves every link, so access: pop takes no domains and no owner")
	}
	return token, nil
}

// parseDomains refuses an empty list, which could mean all domains or none.
func parseDomains(node *yaml.Node) (scope store.Scope, err error) {
	items := node.Content
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		items = []*yaml.Node{node}
	}
	if len(items) == 0 || node.Kind == yaml.MappingNode {
		return nil, faultAt(node, "domains is a list of at least one; leave it out to allow all")
	}
	for _, item := range items {
		domain, err := rules.ParseDomain(resolve(item).Value)
		if err != nil || domain == "" {
			return nil, faultAt(item, "a domain is a host's name, such as go.example.com, without a scheme or a *")
		}
		scope = append(scope, domain)
	}
	return scope, nil
}
