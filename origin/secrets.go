package origin

import (
	"context"
	"io/fs"
	"strings"
	"time"
)

// Secret is a file that a fleet's POPs share, such as a certificate's key. Its path has slashes.
type Secret struct {
	Path  string
	Value []byte
}

// ValidSecretPath reports whether a path stays inside the folder that it is joined to.
func ValidSecretPath(path string) bool {
	return fs.ValidPath(path) && path != "." && !strings.ContainsAny(path, "\\\x00")
}

// Secrets keeps those files. A path stands for its file, or for all the files below it.
// For a POP whose token may not use them, errors wrap ErrRefused.
type Secrets interface {
	// ReadSecrets returns the files at a path, in order. Without values, only their paths are set.
	ReadSecrets(ctx context.Context, path string, values bool) ([]Secret, error)
	// WriteSecrets stores some files, all or none. Unless it is to replace them, those that exist stay as they are.
	WriteSecrets(ctx context.Context, secrets []Secret, replace bool) error
	DeleteSecrets(ctx context.Context, path string) error
	// Lease takes a lock or extends it, and reports whether the holder now has it.
	Lease(ctx context.Context, lease Lease) (bool, error)
}

// Lease is a lock that ends by itself, so that a holder who dies blocks nobody for long.
type Lease struct {
	Name, Holder string
	// Length counts from now. Zero gives the lock up.
	Length time.Duration
}

// ConsoleCookiePrefix starts the names of the console's cookies.
const ConsoleCookiePrefix = "turnout_console_"
