// Package apps checks what a link file says about a domain's apps, and writes the
// two files by which a phone learns that an app may open the domain's links.
package apps

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/location"
)

// The slugs of the two files.
const (
	AppleSlug   = ".well-known/apple-app-site-association"
	AndroidSlug = ".well-known/assetlinks.json"
)

// Apps is the value of a document's "apps".
type Apps struct {
	IOS     []IOS     `json:"ios"     doc:"The iOS app, or a list of them."`
	Android []Android `json:"android" doc:"The Android app, or a list of them."`
	Paths   []string  `json:"paths"   doc:"The paths that open the installed app, such as /p/*. A leading ! excludes. The default is all."`
}

// IOS is one app for iPhones and iPads.
type IOS struct {
	ID      string `json:"id"       doc:"The team id, a dot, and the bundle id."`
	StoreID string `json:"store_id" doc:"The app's number in the App Store."`
}

// Android is one app for Android.
type Android struct {
	Package      string   `json:"package"      doc:"The app's package name."`
	Fingerprints []string `json:"fingerprints" doc:"The SHA-256 fingerprints of the certificates that sign it."`
}

var (
	appID       = regexp.MustCompile(`^[A-Z0-9]{10}(\.[A-Za-z0-9-]+)+$`)
	storeID     = regexp.MustCompile(`^[1-9][0-9]{0,14}$`)
	packageName = regexp.MustCompile(`^[A-Za-z]\w*(\.[A-Za-z]\w*)+$`)
)

// ParseID checks an iOS app's id.
func ParseID(written string) (string, error) {
	if !appID.MatchString(written) {
		return "", fmt.Errorf("%q is not an app id; write the team id of 10 capitals and digits, a dot and the bundle id, "+
			"as in ABCDE12345.com.example.shop", written)
	}
	return written, nil
}

// ParseStoreID checks an app's number in the App Store, which may start with "id".
func ParseStoreID(written string) (string, error) {
	id := strings.TrimPrefix(written, "id")
	if !storeID.MatchString(id) {
		return "", fmt.Errorf("%q is not a store id; write the number that ends the app's App Store URL", written)
	}
	return id, nil
}

// ParsePackage checks an Android app's package name.
func ParsePackage(written string) (string, error) {
	if !packageName.MatchString(written) {
		return "", fmt.Errorf("%q is not a package name; write one such as com.example.shop", written)
	}
	return written, nil
}

// ParseFingerprint returns a fingerprint as Android wants it: in capitals, with colons.
func ParseFingerprint(written string) (string, error) {
	digest, err := hex.DecodeString(strings.NewReplacer(":", "", " ", "").Replace(written))
	switch {
	case err != nil:
		return "", fmt.Errorf("%q is not a fingerprint; write 32 bytes in hexadecimal, with colons between them", written)
	case len(digest) != sha256.Size:
		return "", fmt.Errorf("a fingerprint is a SHA-256 of 32 bytes, but this one has %d; a SHA-1 has 20", len(digest))
	}
	return strings.ReplaceAll(fmt.Sprintf("% X", digest), " ", ":"), nil
}

// ParsePath checks one of Paths, and returns it percent-encoded, as a phone compares it.
func ParsePath(written string) (string, error) {
	path := strings.TrimPrefix(written, "!")
	if !strings.HasPrefix(path, "/") && path != "*" || strings.ContainsAny(path, "{#") {
		return "", fmt.Errorf("%q is not a path; write one such as /p/*, where * stands for any text", written)
	}
	return string(location.AppendEscaped(nil, written, location.Authored)), nil
}

// Opens returns a function that reports whether a path, as sent, opens the installed app.
func (a *Apps) Opens() func(path string) bool {
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	components := a.components()
	matchers := make([]*regexp.Regexp, len(components))
	for i, c := range components {
		matchers[i] = regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(c.Path)) + "$")
	}
	return func(path string) bool {
		first := slices.IndexFunc(matchers, func(m *regexp.Regexp) bool { return m.MatchString(path) })
		return first >= 0 && !components[first].Exclude
	}
}

type component struct {
	Path    string `json:"/"`
	Exclude bool   `json:"exclude,omitempty"`
}

// components has the exclusions first, because a phone takes the first that matches.
func (a *Apps) components() []component {
	var excluded, included []component
	for _, path := range a.Paths {
		if path, excludes := strings.CutPrefix(path, "!"); excludes {
			excluded = append(excluded, component{path, true})
		} else {
			included = append(included, component{Path: path})
		}
	}
	if included == nil {
		included = []component{{Path: "/*"}}
	}
	return append(excluded, included...)
}

// AppleFile returns the text at AppleSlug.
func (a *Apps) AppleFile() string {
	type detail struct {
		AppIDs     []string    `json:"appIDs"`
		Components []component `json:"components"`
	}
	only := detail{Components: a.components()}
	for _, app := range a.IOS {
		only.AppIDs = append(only.AppIDs, app.ID)
	}
	text, _ := json.Marshal(map[string]map[string][]detail{"applinks": {"details": {only}}}) // text always marshals
	return string(text)
}

// AndroidFile returns the text at AndroidSlug.
func (a *Apps) AndroidFile() string {
	type target struct {
		Namespace    string   `json:"namespace"`
		Package      string   `json:"package_name"`
		Fingerprints []string `json:"sha256_cert_fingerprints"`
	}
	type statement struct {
		Relation []string `json:"relation"`
		Target   target   `json:"target"`
	}
	var statements []statement
	for _, app := range a.Android {
		statements = append(statements, statement{
			Relation: []string{"delegate_permission/common.handle_all_urls"},
			Target:   target{"android_app", app.Package, app.Fingerprints},
		})
	}
	text, _ := json.Marshal(statements) // text always marshals
	return string(text)
}
