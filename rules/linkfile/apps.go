package linkfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/apps"
	"github.com/turnout-edge/turnout/rules/internal/keys"
)

var (
	appsKeys    = keys.Of[apps.Apps]()
	iosKeys     = keys.Of[apps.IOS]()
	androidKeys = keys.Of[apps.Android]()
)

// documentApps is a document's "apps".
type documentApps struct {
	apps.Apps
	// stores is what "app: true" stands for: the first app of each list that is in a store.
	stores rules.App
	opens  func(path string) bool
}

func (d *decoder) documentApps(node *yaml.Node) *documentApps {
	before := d.faults
	var all documentApps
	readKeys(d, appsKeys, &all.Apps, d.pairs(node, "a map with ios, android and paths"))
	if len(all.IOS)+len(all.Android) == 0 && d.faults == before {
		d.errorf(node, "apps needs ios, android or both")
	}
	for i := range all.Paths {
		d.check(&all.Paths[i], "paths["+strconv.Itoa(i)+"]", apps.ParsePath)
	}
	for _, app := range all.IOS {
		all.stores.StoreID = cmp.Or(all.stores.StoreID, app.StoreID)
	}
	for _, app := range all.Android {
		all.stores.Package = cmp.Or(all.stores.Package, app.Package)
	}
	all.opens = all.Opens()
	return &all
}

func (d *decoder) iosApp(node *yaml.Node) (app apps.IOS) {
	readKeys(d, iosKeys, &app, d.pairs(node, "a map with id and store_id"))
	d.check(&app.ID, "id", apps.ParseID)
	if app.StoreID != "" {
		d.check(&app.StoreID, "store_id", apps.ParseStoreID)
	}
	return app
}

func (d *decoder) androidApp(node *yaml.Node) (app apps.Android) {
	readKeys(d, androidKeys, &app, d.pairs(node, "a map with package and fingerprints"))
	d.check(&app.Package, "package", apps.ParsePackage)
	if len(app.Fingerprints) == 0 {
		d.errorf(firstKey(node), "an Android app needs fingerprints: the SHA-256 of each certificate that signs it")
	}
	for i := range app.Fingerprints {
		d.check(&app.Fingerprints[i], "fingerprints["+strconv.Itoa(i)+"]", apps.ParseFingerprint)
	}
	return app
}

// check respells a field of the map that was just read, or reports its fault.
func (d *decoder) check(value *string, field string, parse func(string) (string, error)) {
	respelled, err := parse(*value)
	if err == nil {
		*value = respelled
		return
	}
	d.markIndex = nil // it may lack the latest fields
	at, found := d.index()[string(d.path)+"."+field]
	if !found {
		at = d.index()[string(d.path)]
		err = fmt.Errorf("this app needs its %s", field)
	}
	d.errorf(firstKey(at.value), "%v", err)
}

// app reads "app: true", or the stores that it stands for.
func (d *decoder) app(node *yaml.Node) *rules.App {
	var app rules.App
	switch {
	case !isScalar(node):
		readKeys(d, appKeys, &app, d.pairs(node, "true, or a map with store_id and package,"))
	case !d.boolean(node):
		return nil
	case d.apps == nil:
		d.errorf(node,
			"app: true needs apps at the top of its document; without that, write app: {store_id: ..., package: ...}")
	default:
		return &d.apps.stores
	}
	return &app
}

// checkOpensApp refuses "app: true" where phones that have the app would go to the store.
func (r *reader) checkOpensApp(link *rules.Link, spec *rules.Spec) {
	if r.d.apps == nil || spec.App != &r.d.apps.stores {
		return
	}
	paths := []string{link.Path()}
	for _, alias := range link.Names()[1:] {
		paths = append(paths, rules.EscapeSlug(alias.Slug))
	}
	for _, path := range paths {
		if !r.d.apps.opens(path) && (!spec.ForwardPath || !r.d.apps.opens(path+"/x")) {
			r.report(r.src, r.d.locate(r.src, rules.Problem{Field: "app"}),
				path+" is outside apps.paths, so it would never open the installed app; add it there, or leave app out")
		}
	}
}

// associationFile is a link that "apps" stands for. It is added last, unless an
// author has written a link with its slug.
type associationFile struct {
	claim
	place
	body string
	// after counts the links that were read before it.
	after int
}

func (r *reader) associate(doc *document, key *yaml.Node) {
	here := place{r.src, spanOf(key)}
	for _, domain := range doc.domains {
		if len(r.d.apps.IOS) > 0 {
			r.associations = append(r.associations,
				associationFile{claim{domain, apps.AppleSlug}, here, r.d.apps.AppleFile(), len(r.entries)})
		}
		if len(r.d.apps.Android) > 0 {
			r.associations = append(r.associations,
				associationFile{claim{domain, apps.AndroidSlug}, here, r.d.apps.AndroidFile(), len(r.entries)})
		}
	}
}

func (b *builder) addAssociations() {
	added := map[claim]associationFile{}
	for _, file := range b.associations {
		if first, twice := added[file.claim]; twice && first.body != file.body {
			b.report(
				file.source,
				file.at,
				fmt.Sprintf("other apps for %s are already given at %s; list them all in one place",
					cmp.Or(file.domain, "any host"), first.position()),
			)
		}
		if _, taken := b.claimed[file.claim]; taken {
			continue
		}
		spec := &rules.Spec{Body: &file.body, ContentType: "application/json"}
		link, err := b.Compiler.Compile(file.domain, file.slug, spec)
		if err != nil {
			b.report(file.source, file.at, err.Error())
			continue
		}
		added[file.claim] = file
		b.claimed[file.claim] = file.place
		entry := &Entry{Link: link, source: file.source, fieldPlaces: []fieldPlace{{new(""), file.at}}}
		b.entries = slices.Insert(b.entries, file.after+len(added)-1, entry)
		b.keepSpec(entry, spec)
	}
}
