package rules

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/locale"
	"github.com/turnout-edge/turnout/rules/pattern"
	"github.com/turnout-edge/turnout/rules/plan"
)

// compilation is the state of compiling one link.
type compilation struct {
	*Compiler
	spec     *Spec
	plan     *plan.Plan
	scope    condition.Scope
	texts    []string
	extra    extras
	size     int
	problems Problems
	// usedLists names the Spec's lists that its rules use.
	usedLists []string
}

// Compile checks a link and compiles it. An empty domain answers on any host.
// The error, if any, is a Problems that lists every fault.
func (c *Compiler) Compile(domain, slug string, spec *Spec) (*Link, error) {
	k := &compilation{Compiler: c, spec: spec, plan: &plan.Plan{}, texts: make([]string, textDestinations, 16)}
	k.identity(domain, slug)
	k.settings()
	k.scope = condition.Scope{List: k.list, ListNames: k.listNames, Zone: k.plan.Zone}
	k.outcomes()
	k.window()
	k.limit()
	k.card()
	k.tags()
	k.tests()
	if len(k.problems) > 0 {
		return nil, k.problems
	}
	slices.Sort(k.usedLists)
	k.plan.Lists = k.usedLists
	shared, planSize := c.intern(k.plan)
	link := &Link{plan: shared, texts: pack(k.texts)}
	// The link itself, its texts as the allocator rounds them up, and what it does not share.
	link.size = 48 + len(link.texts)*9/8 + planSize + k.size
	if extra := k.extra; extra.aliases != nil || extra.passwordHash != "" || extra.templates != nil ||
		extra.pattern != nil {
		link.extra = &extra
		link.size += 384 + len(extra.passwordHash)
	}
	return link, nil
}

func (k *compilation) identity(domain, slug string) {
	var err error
	if k.texts[textDomain], err = ParseDomain(domain); err != nil {
		k.problems.add(top("domain"), "%v", err)
	}
	if k.spec.Pattern {
		k.pattern(slug)
		return
	}
	k.texts[textSlug] = k.slug(top("slug"), slug)
	if slug == NotFoundSlug && len(k.spec.Aliases) > 0 {
		k.problems.addKey(top("aliases"), "not_found cannot have aliases")
	}
	aliases := top("aliases")
	seen := map[string]bool{k.texts[textSlug]: true}
	for i, written := range k.spec.Aliases {
		alias := k.slug(aliases.item(i), written)
		if alias == NotFoundSlug {
			k.problems.add(aliases.item(i), "the slug * is reserved; use not_found")
		} else if alias != "" && seen[alias] {
			k.problems.add(aliases.item(i), "this link already has the slug %q", alias)
		}
		seen[alias] = true
		k.extra.aliases = append(k.extra.aliases, strings.Clone(alias))
		k.size += 32 + len(alias)
	}
}

func (k *compilation) pattern(written string) {
	if len(k.spec.Aliases) > 0 {
		k.problems.addKey(top("aliases"), "a pattern cannot have aliases; write another pattern, or use | in an expression")
	}
	parsed, err := pattern.Parse(strings.Clone(written))
	if err != nil {
		k.problems.add(top("slug"), "%v", err)
		return
	}
	k.texts[textSlug] = parsed.Text
	k.extra.pattern = parsed
	k.size += parsed.Size()
}

func (k *compilation) slug(at field, written string) string {
	slug, err := ParseSlug(written)
	if err != nil {
		k.problems.add(at, "%v", err)
	} else if k.spec.ForwardPath && strings.Count(strings.TrimRight(slug, "/"), "/") >= maxForwardDepth {
		k.problems.add(at,
			"a slug with forward_path has at most %d segments; for more, use a pattern that ends in /{rest...}",
			maxForwardDepth)
	}
	return slug
}

func (k *compilation) settings() {
	spec, p := k.spec, k.plan
	p.ForwardPath = spec.ForwardPath
	p.Disabled = spec.Disabled
	p.Prewarm = spec.Prewarm
	p.Priority = spec.Priority
	var err error
	if p.Zone, err = timetext.Zone(spec.Timezone); err != nil {
		k.problems.add(top("timezone"), "%v", err)
		p.Zone = time.UTC
	}
	p.Query.All = spec.ForwardQuery == nil || spec.ForwardQuery.All
	if !p.Query.All {
		at := top("forward_query")
		for i, name := range spec.ForwardQuery.Names {
			if name == "" || strings.ContainsAny(strings.TrimSuffix(name, "*"), "*,") {
				k.problems.add(at.item(i), "%q is not a parameter's name; write a list such as [utm_*, gclid]", name)
			}
			p.Query.Names = append(p.Query.Names, name)
		}
	}
	languages := top("languages")
	for i, written := range spec.Languages {
		p.Languages = cmp.Or(p.Languages, &locale.Offer{})
		if err := p.Languages.Add(written); err != nil {
			k.problems.add(languages.item(i), "%v", err)
		}
	}
	k.extra.passwordHash = spec.PasswordHash
	if spec.PasswordHash != "" {
		if err := passhash.CheckHash(spec.PasswordHash); err != nil {
			k.problems.add(top("password_hash"), "%v", err)
		}
	}
}

func (k *compilation) window() {
	spec, p := k.spec, k.plan
	p.Starts = k.bound("starts", spec.Starts, timetext.Written.Start)
	p.Expires = k.bound("expires", spec.Expires, timetext.Written.End)
	if !p.Starts.IsZero() && !p.Expires.IsZero() && !p.Starts.Before(p.Expires) {
		k.problems.add(top("expires"), "the link expires before it starts")
	}
	p.Pending = plan.Outcome{Name: plan.PendingName}
	p.Expired = plan.Outcome{Name: plan.ExpiredName, Status: statusGone}
	k.outside(&p.Pending, "pending_to", spec.PendingTo, "starts", spec.Starts != "")
	k.outside(
		&p.Expired,
		"expired_to",
		spec.ExpiredTo,
		"expires or max_visits",
		spec.Expires != "" || spec.MaxVisits != nil,
	)
}

func (k *compilation) bound(key, text string, moment func(timetext.Written, *time.Location) time.Time) time.Time {
	if text == "" {
		return time.Time{}
	}
	written, err := timetext.Parse(text)
	if err != nil {
		k.problems.add(top(key), "%v", err)
		return time.Time{}
	}
	return moment(written, k.plan.Zone).Truncate(time.Microsecond)
}

// outside compiles where visitors go before or after the window.
func (k *compilation) outside(outcome *plan.Outcome, key, to, boundKey string, bounded bool) {
	if to == "" {
		return
	}
	if !bounded {
		k.problems.addKey(top(key), "%s has no effect without %s", key, boundKey)
	}
	outcome.Status = k.redirectStatus()
	outcome.Choices = []plan.Choice{{Destination: k.destination(top(key), to)}}
}

// maxClickTags bounds the bytes of tags that each of a link's clicks carries.
const maxClickTags = 1 << 10

func (k *compilation) tags() {
	var tags []string
	size := 0
	for _, tag := range k.spec.Tags {
		size += len(tag) + len(`"",`)
		if size <= maxClickTags && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	if tags != nil {
		text, _ := json.Marshal(tags) // text always marshals
		k.plan.Tags = k.keep(string(text))
	}
}

func (k *compilation) tests() {
	tests := top("tests")
	for i := range k.spec.Tests {
		at := tests.item(i)
		_, problems := k.request(&at, &k.spec.Tests[i])
		k.problems = append(k.problems, problems...)
	}
}
