package service

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

// The lengths of the slugs that the origin makes up. Each character has five bits.
const (
	DefaultSlugLength = 8
	shortestSlug      = 4
	longestSlug       = 32
	// slugAttempts finds a slug for each of a batch while four fifths of them are taken.
	slugAttempts = 60
)

// CheckSlugLength says what a length should be, unless it is.
func CheckSlugLength(length int) error {
	if length < shortestSlug || length > longestSlug {
		return fmt.Errorf("a number from %d to %d", shortestSlug, longestSlug)
	}
	return nil
}

// randomSlug reads the same in any letter case.
func randomSlug(length int) string { return strings.ToLower((rand.Text() + rand.Text())[:length]) }

// nameTheUnnamed gives a slug to each link that lacks one.
func (c *creation) nameTheUnnamed(ctx context.Context, view store.Reader, length int) error {
	chosen := map[string]bool{}
	for _, link := range c.links {
		chosen[rules.Fold(link.id.Slug)] = true
	}
	lacking := slices.Clone(c.unnamed)
	for attempt := 0; len(lacking) > 0; attempt++ {
		if attempt == slugAttempts {
			return api.Refusal(
				api.Conflict,
				"slug_length: most slugs of %d characters are taken; ask for longer ones",
				length,
			)
		}
		ids := make([]store.ID, len(lacking))
		for i, place := range lacking {
			c.links[place].id.Slug = randomSlug(length)
			ids[i] = c.links[place].id
		}
		used, err := everUsed(ctx, view, ids)
		if err != nil {
			return err
		}
		lacking = slices.DeleteFunc(lacking, func(place int) bool {
			id := c.links[place].id
			free := !used[id] && !chosen[id.Slug]
			chosen[id.Slug] = true
			return free
		})
	}
	return nil
}

// everUsed reports which names answer now, or would pass a block, a count of visits or an erasure on to a new link.
func everUsed(ctx context.Context, view store.Reader, ids []store.ID) (map[store.ID]bool, error) {
	var keys []origin.Key
	for _, id := range ids {
		keys = append(keys, origin.Key(id))
		if id.Domain != "" {
			keys = append(keys, origin.Key{Slug: id.Slug})
		}
	}
	holders, err := view.Snapshots(ctx, keys)
	if err != nil {
		return nil, err
	}
	states, err := view.States(ctx, ids)
	if err != nil {
		return nil, err
	}
	erased, err := erasuresOf(ctx, view, ids)
	used := map[store.ID]bool{}
	for _, id := range ids {
		_, wasErased := erased[id]
		used[id] = wasErased || states[id] != api.Standing{} ||
			len(holders[origin.Key(id)].Links)+len(holders[origin.Key{Slug: id.Slug}].Links) > 0
	}
	return used, err
}
