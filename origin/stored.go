// Package stored compiles links as an origin stores them, for POPs and the origin alike.
package stored

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// Compile compiles a stored link. Its tests are left out: they ran when it was
// written, and may name variables that a POP has no need of.
func Compile(compiler *rules.Compiler, domain string, link origin.Stored) (*rules.Link, error) {
	spec, err := linkfile.ParseLink(link.Spec)
	if err != nil {
		return nil, err
	}
	spec.Tests = nil
	return compiler.Compile(domain, link.Slug, spec)
}

// Digest identifies the JSON that a Spec marshals to.
func Digest(spec []byte) string {
	sum := sha256.Sum256(spec)
	return hex.EncodeToString(sum[:16])
}
