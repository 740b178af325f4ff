package storetest

import (
	"testing"
	"time"

	"github.com/turnout-edge/turnout/origin"
)

func secrets(t *testing.T, db Database) {
	s := db.Open()
	write := func(replace bool, value string, paths ...string) {
		var files []origin.Secret
		for _, path := range paths {
			files = append(files, origin.Secret{Path: path, Value: []byte(value)})
		}
		equal(t, "the error", s.WriteSecrets(t.Context(), files, replace), nil)
	}
	listed := func(path string, values bool) (all []string) {
		for _, secret := range must(db.Open().ReadSecrets(t.Context(), path, values)) {
			all = append(all, secret.Path+"="+string(secret.Value))
		}
		return all
	}
	write(false, "1", "a/x", "a/y", "a.b/x", "a0")
	write(false, "2", "a/x", "a/z/deep")
	write(true, "", "a/y")
	equal(t, "a folder", listed("a", true), []string{"a/x=1", "a/y=", "a/z/deep=2"})
	equal(t, "a file, without its value", listed("a/x", false), []string{"a/x="})
	equal(t, "the error", s.DeleteSecrets(t.Context(), "a"), nil)
	equal(t, "a deleted folder", listed("a", true), nil)
	equal(t, "its neighbour", listed("a.b", true), []string{"a.b/x=1"})
	equal(t, "the revision", must(s.Head(t.Context())), 0)
}

func leases(t *testing.T, db Database) {
	s := db.Open()
	take := func(holder string, length time.Duration) bool {
		return must(s.Lease(t.Context(), origin.Lease{Name: "order", Holder: holder, Length: length}))
	}
	equal(t, "a free lease", take("a", time.Hour), true)
	take("b", 0)
	equal(t, "another's lease", take("b", time.Hour), false)
	take("a", 0)
	equal(t, "one that was given up", take("b", time.Hour), true)
	equal(t, "one's own", take("b", time.Microsecond), true)
	equal(t, "one that has ended", take("a", time.Hour), true)
}
