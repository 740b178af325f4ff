package certs

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"os"
	"path/filepath"
)

// QUIC has no RST. A process that gets a packet of a connection which it does not know, after a restart or
// an upgrade, can end that connection only if it has the secret of the process that began it.

// resetKeyFile is in the folder of certificates, and is never shared with a fleet.
const resetKeyFile = "quic-reset.key"

func (s *issued) ResetKey() ([32]byte, error) {
	file := filepath.Join(s.options.Folder, resetKeyFile)
	secret, err := os.ReadFile(file) //nolint:gosec // the user names the folder
	if len(secret) == 0 {
		secret = []byte(rand.Text())
		err = os.WriteFile(file, secret, 0o600)
	}
	return resetKeyFrom(secret), err
}

// ResetKey needs no file of its own, since such a server need not have a folder of certificates.
func (f *files) ResetKey() ([32]byte, error) {
	secret, err := x509.MarshalPKCS8PrivateKey(f.pair.Current().PrivateKey)
	return resetKeyFrom(secret), err
}

// resetKeyFrom differs between machines, or one could be asked to end another's connections.
func resetKeyFrom(secret []byte) [32]byte {
	machine, _ := os.Hostname() // without one, the secret still keeps strangers out
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("stateless reset at " + machine))
	return [32]byte(mac.Sum(nil))
}
