package importers

import (
	"bytes"
	"slices"

	"github.com/turnout-edge/turnout/rules/linkwriter"
)

// maxDocument is how many links go into one YAML document. A document is parsed whole, so the
// largest decides how much memory loading takes.
const maxDocument = 5000

// writeDocuments writes the links of each domain together, in the order of their first links.
func writeDocuments(text *bytes.Buffer, links []linkwriter.Link) error {
	if len(links) == 0 {
		return linkwriter.WriteWithDefaults(text, nil)
	}
	var domains []string
	byDomain := map[string][]linkwriter.Link{}
	for _, link := range links {
		if byDomain[link.Domain] == nil {
			domains = append(domains, link.Domain)
		}
		byDomain[link.Domain] = append(byDomain[link.Domain], link)
	}
	for _, domain := range domains {
		for document := range slices.Chunk(byDomain[domain], maxDocument) {
			if text.Len() > 0 {
				text.WriteString("---\n")
			}
			if err := linkwriter.WriteWithDefaults(text, document); err != nil {
				return err
			}
		}
	}
	return nil
}
