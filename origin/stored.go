package origin

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// Stored is a link's own slug, and its rules.Spec as JSON.
type Stored struct {
	Slug string
	Spec []byte
	// Blocked is set only within an origin. POPs are sent a Spec that refuses everyone.
	Blocked bool
}

// Compile compiles a stored link. Its tests are left out: they ran when it was
// written, and may name variables that a POP has no need of.
func (s Stored) Compile(compiler *rules.Compiler, domain string) (*rules.Link, error) {
	spec, err := linkfile.ParseLink(s.Spec)
	if err != nil {
		return nil, err
	}
	spec.Tests = nil
	return compiler.Compile(domain, s.Slug, spec)
}

// Digest identifies the JSON that a Spec marshals to.
func Digest(spec []byte) string {
	sum := sha256.Sum256(spec)
	return hex.EncodeToString(sum[:16])
}
