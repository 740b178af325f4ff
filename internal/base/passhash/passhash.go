// Package passhash makes and checks the hashes of protected links.
package passhash

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/unicode/norm"
)

// The limits on a hash's cost. They bound what one guess costs a POP.
const (
	maxMemoryKiB  = 64 << 10
	maxPasses     = 10
	maxThreads    = 16
	maxBcryptCost = 14
)

// MaxBytes is the length of the longest password.
const MaxBytes = 1024

const argonFormat = "v=19$m=%d,t=%d,p=%d"

// bcryptFormat is stricter than the library, which takes a hash that was cut
// short and then matches no password.
var bcryptFormat = regexp.MustCompile(`^\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}$`)

var (
	errFormat = errors.New("this is not an argon2id or bcrypt hash; make one with `turnout hash-password`")
	errCost   = fmt.Errorf(
		"this hash costs too much to check; the limits are m=%d, t=%d and p=%d for argon2id, and cost %d for bcrypt",
		maxMemoryKiB, maxPasses, maxThreads, maxBcryptCost)
)

type argonHash struct {
	memory, passes uint32
	threads        uint8
	salt, key      []byte
}

// Hash returns an argon2id hash in the PHC string format: 19 MiB and two passes.
func Hash(password string) string {
	h := argonHash{memory: 19 << 10, passes: 2, threads: 1, salt: make([]byte, 16), key: make([]byte, 32)}
	_, _ = rand.Read(h.salt) // never fails
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$"+argonFormat+"$%s$%s", h.memory, h.passes, h.threads, encode(h.salt),
		encode(h.derive(password)))
}

// CheckHash returns why a hash cannot be used, or nil. It is cheap.
func CheckHash(hash string) error {
	if strings.HasPrefix(hash, "$argon2id$") {
		_, err := parseArgon(hash)
		return err
	}
	cost, err := bcrypt.Cost([]byte(hash))
	switch {
	case err != nil || !bcryptFormat.MatchString(hash):
		return errFormat
	case cost > maxBcryptCost:
		return errCost
	}
	return nil
}

// Matches reports whether hash was made from password. It is slow on purpose.
func Matches(hash, password string) bool {
	if h, err := parseArgon(hash); err == nil {
		return subtle.ConstantTimeCompare(h.derive(password), h.key) == 1
	}
	return CheckHash(hash) == nil && bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
}

// MatchesAnyForm is Matches for the same letters in either Unicode form, since keyboards
// differ in whether they join an accent to its letter.
func MatchesAnyForm(hash, guess string) bool {
	spellings := []string{guess, norm.NFC.String(guess), norm.NFD.String(guess)}
	for i, spelling := range spellings {
		if slices.Index(spellings, spelling) == i && Matches(hash, spelling) {
			return true
		}
	}
	return false
}

// Threads returns how many cores Matches can keep busy with this hash.
func Threads(hash string) int {
	if h, err := parseArgon(hash); err == nil {
		return int(h.threads)
	}
	return 1
}

func (h argonHash) derive(password string) []byte {
	return argon2.IDKey([]byte(password), h.salt, h.passes, h.memory, h.threads,
		uint32(len(h.key))) //nolint:gosec // parseArgon bounds it
}

func parseArgon(hash string) (h argonHash, err error) {
	parts := strings.Split(hash, "$")
	if len(parts) != 6 || parts[1] != "argon2id" {
		return h, errFormat
	}
	// The newline makes further parameters an error; Sscanf would ignore them.
	_, scanErr := fmt.Sscanf(parts[2]+"$"+parts[3]+"\n", argonFormat+"\n", &h.memory, &h.passes, &h.threads)
	salt, saltErr := base64.RawStdEncoding.DecodeString(parts[4])
	key, keyErr := base64.RawStdEncoding.DecodeString(parts[5])
	h.salt, h.key = salt, key
	switch {
	case errors.Join(scanErr, saltErr, keyErr) != nil, h.passes == 0, h.threads == 0,
		len(key) < 16 || len(key) > 128:
		return h, errFormat
	case h.memory > maxMemoryKiB || h.passes > maxPasses || h.threads > maxThreads:
		return h, errCost
	}
	return h, nil
}

// CheckPassword says why a visitor could not give a password, or returns nil.
func CheckPassword(password string) error {
	switch {
	case password == "":
		return errors.New("the password is empty")
	case len(password) > MaxBytes:
		return fmt.Errorf("a password is at most %d bytes", MaxBytes)
	case !utf8.ValidString(password) || strings.ContainsFunc(password, unicode.IsControl):
		return errors.New("a password is one line of UTF-8 text, or no visitor could type it")
	}
	return nil
}
