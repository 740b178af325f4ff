package diff

import (
	"testing"
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/keys"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

// changedKeys has, for each link key, two links that differ in that key alone.
var changedKeys = map[string][2]string{
	"to":            {`to: /a`, `to: /b`},
	"split":         {`split: [/a, /b]`, `split: [/a, /c]`},
	"open":          {`to: /a, open: "app:a"`, `to: /a, open: "app:b"`},
	"body":          {`body: a`, `body: b`},
	"content_type":  {`body: a`, `body: a, content_type: text/html`},
	"card":          {`to: /a, card: {title: a}`, `to: /a, card: {title: b}`},
	"app":           {`to: /a`, `to: /a, app: {}`},
	"status":        {`to: /a`, `to: /a, status: 307`},
	"aliases":       {`to: /a`, `to: /a, aliases: [y]`},
	"disabled":      {`to: /a`, `to: /a, disabled: true`},
	"forward_query": {`to: /a`, `to: /a, forward_query: false`},
	"forward_path":  {`to: /a`, `to: /a, forward_path: true`},
	"timezone":      {`to: "/${hour}"`, `to: "/${hour}", timezone: Asia/Tokyo`},
	"starts":        {`to: /a`, `to: /a, starts: 2031-01-01`},
	"pending_to":    {`to: /a, starts: 2031-01-01`, `to: /a, starts: 2031-01-01, pending_to: /b`},
	"expires":       {`to: /a`, `to: /a, expires: 2031-01-01`},
	"expired_to":    {`to: /a, expires: 2031-01-01`, `to: /a, expires: 2031-01-01, expired_to: /b`},
	"max_visits":    {`to: /a, max_visits: 1`, `to: /a, max_visits: 2`},
	"languages":     {`to: "/${language}", languages: [en]`, `to: "/${language}", languages: [de]`},
	"values":        {`to: "/${values.v}", values: {v: a}`, `to: "/${values.v}", values: {v: b}`},
	"priority":      {`to: /a, forward_path: true`, `to: /a, forward_path: true, priority: 1`},
	"rules":         {`to: /a`, `to: /a, rules: [{when: bot, to: /b}]`},
	"lists": {
		`lists: {near: [DE]}, rules: [{when: {country: near}, to: /b}]`,
		`lists: {near: [FR]}, rules: [{when: {country: near}, to: /b}]`,
	},
	"password_hash": {
		`to: /a`,
		`to: /a, password_hash: "$argon2id$v=19$m=19456,t=2,p=1$JxQ5UQ+qJHXOqPTfMujEvw$ohD9d7ofWuwIx5LGgWghe9PeDH/Mw3xMn3M8n+sdumQ"`,
	},
}

// keysWithoutEffect change nothing that a visitor gets.
var keysWithoutEffect = map[string]bool{"title": true, "tags": true, "tests": true, "prewarm": true}

func TestAChangeToAnyLinkKeyIsFound(t *testing.T) {
	compiler := stdvars.Compiler()
	load := func(settings string) []*rules.Link {
		// The slug below x is there for priority to beat.
		const below = "x/y: {to: /c, forward_path: true}"
		file := "links: {x: {" + settings + "}, " + below + "}"
		set, err := linkfile.Loader{Compiler: compiler}.Parse("links.yaml", []byte(file))
		if err != nil {
			t.Fatal(err)
		}
		return []*rules.Link{set.Entries[0].Link, set.Entries[1].Link}
	}
	present := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for name := range keys.Of[rules.Spec]() {
		versions, listed := changedKeys[name]
		switch {
		case keysWithoutEffect[name]:
		case name == "pattern": // TestChangesToPatterns has it, since a file gives it by a link's place
		case !listed:
			t.Errorf("the key %s needs a line in changedKeys or keysWithoutEffect", name)
		case len(Compare(compiler, load(versions[0]), load(versions[1]), present).Differences) == 0:
			t.Errorf("diff misses a change to %s", name)
		}
	}
}
