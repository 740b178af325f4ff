package rules

import (
	secure "crypto/rand"
	"encoding/hex"
	"math/rand/v2"
)

// testClickID is the id in every test, so that a test can expect a whole Location.
const testClickID = "00000000000000000000000000000000"

// clickIDs makes ids of 32 random hexadecimal digits. ChaCha8 is as hard to
// predict as the system's generator, and far cheaper to ask.
type clickIDs struct {
	random  *rand.ChaCha8
	current [16]byte
	// inserted is set once the current id is in a Location. The click must then get the same.
	inserted bool
}

func (c *clickIDs) append(b []byte) []byte {
	if c.random == nil {
		var seed [32]byte
		_, _ = secure.Read(seed[:]) // never fails
		c.random = rand.NewChaCha8(seed)
	}
	if !c.inserted {
		_, _ = c.random.Read(c.current[:]) // nor does this
	}
	return hex.AppendEncode(b, c.current[:])
}

// appendClickID appends the value of ${click_id}.
func (e *Evaluator) appendClickID(b []byte) []byte {
	if e.request.pins != nil {
		return append(b, testClickID...)
	}
	b = e.clickIDs.append(b)
	e.clickIDs.inserted = true
	return b
}

// TakeClickID appends the id for the click of the last decision: the one that
// ${click_id} put into its Location, or else a new one. No id is given twice.
func (e *Evaluator) TakeClickID(b []byte) []byte {
	b = e.clickIDs.append(b)
	e.clickIDs.inserted = false
	return b
}
