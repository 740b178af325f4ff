package schema

import (
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/apps"
	"github.com/turnout-edge/turnout/rules/internal/keys"
)

// For returns the schema of a link file whose rules can read these variables.
func For(variables []rules.Variable) *Schema {
	defaults := objectOf[rules.Spec]()
	for name, key := range keys.Of[rules.Spec]() {
		if key.Form == keys.Own {
			delete(defaults.Properties, name)
		}
	}
	topTest := objectOf[rules.Test]().requiring("expect")
	destination := matching(`^(/|\$\{values\.|[A-Za-z][A-Za-z0-9+.-]*:)`)
	topTest.Properties["link"] = doc(text(), "The link to test: SLUG or HOST/SLUG.")
	destination.Type = append(destination.Type, "null")
	shortOrLong := objectOf[rules.Spec]().orText()
	shortOrLong.Pattern = destination.Pattern

	root := object(properties{
		"domain":    doc(ref("texts"), "The host, or hosts, on which these links answer. Without it they answer on any."),
		"timezone":  doc(text(), "The IANA time zone of these links, such as Europe/Berlin. The default is UTC."),
		"not_found": doc(ref("link"), "The link that answers when no other does."),
		"defaults":  doc(defaults, "Settings for every link of this document."),
		"lists":     doc(mapOf(ref("texts")), "Named lists, for use in conditions."),
		"links":     doc(mapOf(ref("link")), "The links, by slug: each a URL or a map of settings."),
		"apps": doc(objectOf[apps.Apps](),
			"The apps that open this domain's links. Serves the two files that phones ask for."),
		"patterns": doc(mapOf(ref("link")),
			"Links for many paths, by pattern, such as /docs/{rest...} or /issue/{n:[0-9]+}."),
		"tests": doc(ref("topTests"), "Tests that name their link."),
	})
	root.Draft, root.Title = "http://json-schema.org/draft-07/schema#", "Turnout link file"
	root.Patterned = properties{"^x-": doc(&Schema{}, "Ignored, so that it can hold anchors.")}
	root.Definitions = properties{
		"link": shortOrLong, "destination": destination,
		"texts":       listOf("texts", text()),
		"boolean":     either(typed("boolean", "null"), matching(anyCase("true", "false", "yes", "no", "on", "off"))),
		"rules":       listOf("rules", objectOf[rules.Rule]().requiring("when")),
		"split":       listOf("split", objectOf[rules.Variant]().requiring("to").orText()),
		"tests":       listOf("tests", objectOf[rules.Test]().requiring("expect")),
		"iosApps":     listOf("iosApps", objectOf[apps.IOS]().requiring("id")),
		"androidApps": listOf("androidApps", objectOf[apps.Android]().requiring("package", "fingerprints")),
		"topTests":    listOf("topTests", topTest),
		"when":        when(variables),
	}
	for _, v := range variables {
		root.Definitions[valuesOf(v)] = listOf(valuesOf(v), matched(v))
	}
	root.Definitions["given"] = given(variables)
	return root
}
