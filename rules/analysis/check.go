// Package analysis finds what is valid in a link but probably not meant.
package analysis

import "github.com/turnout-edge/turnout/rules/linkfile"

// Check returns warnings about the links, in the order that they were written.
func Check(set *linkfile.Set) []linkfile.Diagnostic {
	var warnings []linkfile.Diagnostic
	for _, entry := range set.Entries {
		p := entry.Link.Plan()
		if !p.Disabled && len(p.Rules) == 0 && p.Default.Status == 0 && p.Pending.Choices == nil && p.Expires.IsZero() {
			warnings = append(warnings, entry.Diagnose("", "this link has no to, split or rules, so it is not found for anyone"))
		}
	}
	return warnings
}
