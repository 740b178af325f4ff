package rules

import "github.com/cespare/xxhash/v2"

const bucketName = "bucket"

// bucket places the visitor in [0, 100) for the current link. Changing the hash
// would move visitors between the variants of running experiments.
func (e *Evaluator) bucket() float64 {
	r := e.request
	if r.pins != nil && r.pins.hasBucket {
		return r.pins.bucket
	}
	addr := r.IP.Unmap()
	network := addr.As16()
	if addr.Is6() {
		clear(network[8:]) // a device changes its address within its /64
	}
	var hash xxhash.Digest
	hash.Reset()
	for _, text := range [...]string{e.link.Domain(), "/", e.link.Slug(), "\x00"} {
		_, _ = hash.WriteString(text)
	}
	_, _ = hash.Write(network[:])
	_, _ = hash.WriteString(r.Header("User-Agent"))
	return float64(hash.Sum64()%1_000_000) / 10_000
}
