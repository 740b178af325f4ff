package visitor

import (
	"maps"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/memo"
)

// AppScheme starts the Referer header that an Android app sends. Its package name follows, and by
// convention that is its maker's domain backwards: com.reddit.frontpage.
const AppScheme = "android-app://"

// irregular has the well-known apps whose names do not lead to their sites.
var irregular = map[string]string{
	"com.google.android.gm":        "mail.google.com",
	"com.google.android.youtube":   "youtube.com",
	"com.microsoft.office.outlook": "outlook.com",
	"com.zhiliaoapp.musically":     "tiktok.com",
	"jp.naver.line.android":        "line.me",
}

// IrregularApps returns the packages whose AppSite is not their name backwards.
func IrregularApps() []string { return slices.Sorted(maps.Keys(irregular)) }

// IsAppPackage reports whether a name reads as a domain backwards, and not as a host.
func IsAppPackage(name string) bool {
	first, _, dotted := strings.Cut(name, ".")
	last := name[strings.LastIndexByte(name, '.')+1:]
	return dotted && (len(first) == len("de") || isGeneric(first) || first == "app" || first == "dev") && !isGeneric(last)
}

func isGeneric(label string) bool { return label == "com" || label == "org" || label == "net" }

var sites = memo.New[string](256)

// AppSite returns the host that a package stands for, such as frontpage.reddit.com.
func AppSite(name string) string {
	if site, ok := irregular[name]; ok {
		return site
	}
	return sites.Get(name, ReverseLabels)
}

// ReverseLabels reverses the labels of a name. The result shares no memory with it.
func ReverseLabels(name string) string {
	labels := strings.Split(strings.Clone(name), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}
