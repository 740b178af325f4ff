package service

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/analysis"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/linkwriter"
)

// maxFollowed bounds the destinations that are looked up in search of a loop.
const maxFollowed = 30

// check returns the warnings that some links add to those of the links around them.
func (s *Service) check(links *finder, written []store.Link) ([]api.Problem, error) {
	others := neighbours(links, written)
	if links.err != nil {
		return nil, links.err
	}
	old := s.warningsOf(others)
	added := slices.DeleteFunc(s.warningsOf(append(others, written...)),
		func(warning api.Problem) bool { return slices.Contains(old, warning) })
	return added, nil
}

// hiddenBy warns of the links for any host whose visitors a new link takes on its own domain.
func hiddenBy(links *finder, written store.Link) (warnings []api.Problem) {
	for _, name := range written.Names() {
		if written.Domain == "" || name.Key.Slug == rules.PatternsKey {
			break
		}
		others, _ := links.Find("", name.Key.Slug) // a link that does not compile answers nobody
		for _, other := range others {
			warnings = append(warnings, api.Problem{Link: api.ID(written.ID), Field: "slug", Message: fmt.Sprintf(
				"on %s, this link now hides %q, which answers on any host", written.Domain, other.Slug)})
		}
	}
	return warnings
}

// inherited warns of what keeps a new link from answering, because an earlier one had its name.
func inherited(link *api.Link) (warnings []api.Problem) {
	if link.Blocked {
		warnings = append(warnings, api.Problem{Link: link.ID, Field: "slug", Message: "this name is still blocked"})
	}
	if link.VisitsLeft != nil && *link.VisitsLeft == 0 {
		warnings = append(warnings,
			api.Problem{Link: link.ID, Field: "max_visits", Message: "an earlier link of this name has spent them all"})
	}
	return warnings
}

// neighbours returns the links whose slugs differ from the written ones' only in what a
// match forgives, and those that their destinations lead to. The finder knows the written ones.
func neighbours(links *finder, written []store.Link) []store.Link {
	for _, link := range written {
		for _, name := range link.Names() {
			_, _ = links.Find(name.Key.Domain, name.Key.Slug) // a link that does not compile is left out
		}
	}
	evaluator := links.compiler.NewEvaluator()
	followed := 0
	follow := func(from store.Link) {
		link := links.compiled[from.ID]
		if link == nil {
			return
		}
		for _, text := range link.Destinations() {
			to, err := url.Parse(text)
			if err != nil || followed == maxFollowed {
				continue
			}
			if to.Host == "" && strings.HasPrefix(text, "/") || links.HasDomain(rules.CanonicalHost(to.Host)) {
				followed++
				evaluator.Decide(links, &rules.Request{Host: cmp.Or(to.Host, from.Domain), Path: to.EscapedPath(), Now: now()})
			}
		}
	}
	for _, link := range written {
		follow(link)
	}
	for i := 0; i < len(links.found); i++ { //nolint:intrange // follow adds to the list
		follow(links.found[i])
	}
	return links.found
}

// warnOfNewDomains warns of the first link on a domain, whose name may be mistyped. A token's own domains are not.
func warnOfNewDomains(ctx context.Context, view store.Reader, job *write, drafts []*draft) error {
	seen := map[string]bool{"": true}
	for _, d := range drafts {
		if seen[d.Domain] || job.scope != nil {
			continue
		}
		seen[d.Domain] = true
		has, err := view.HasDomain(ctx, d.Domain)
		if err != nil {
			return err
		}
		if !has {
			job.warnings.add(api.Problem{Link: api.ID(d.ID), Field: "domain", Message: fmt.Sprintf(
				"this is the first link on %s; check how the domain is spelled", d.Domain)})
		}
	}
	return nil
}

// warningsOf checks links as the file that export would make of them.
func (s *Service) warningsOf(links []store.Link) (warnings []api.Problem) {
	if len(links) == 0 {
		return nil
	}
	set, err := s.asFile(links)
	if err != nil {
		s.Log.Warn("a link could not be checked for warnings", "error", err)
		return nil
	}
	for _, found := range analysis.Check(set) {
		warning := api.Problem{Message: found.Message}
		if link, field := set.FieldAt(found.Position); link != nil {
			warning.Link = api.ID{Domain: link.Domain(), Slug: link.Slug()}
			warning.Field = field
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

func (s *Service) asFile(links []store.Link) (*linkfile.Set, error) {
	written := make([]linkwriter.Link, len(links))
	for i, link := range links {
		spec, err := linkfile.ParseLink(link.Spec)
		if err != nil {
			return nil, err
		}
		spec.Tests = nil
		written[i] = linkwriter.Link{Domain: link.Domain, Slug: link.Slug, Spec: spec}
	}
	var file bytes.Buffer
	if err := linkwriter.WriteTerse(&file, written); err != nil {
		return nil, err
	}
	return linkfile.Loader{Compiler: s.Compiler, KeepSpecs: true}.Parse("stored links", file.Bytes())
}
