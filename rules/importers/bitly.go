package importers

import (
	"cmp"
	"encoding/json"
	"net/http"
)

type bitlink struct {
	ID, Link, Title string
	Custom          []string `json:"custom_bitlinks"`
	LongURL         string   `json:"long_url"`
	Expiration      string   `json:"expiration_at"`
	CreatedAt       string   `json:"created_at"`
	Tags            []string
	Archived        bool
	Deeplinks       []json.RawMessage
}

func readBitly(c *collection, src source) error {
	return eachItem(c, src, []string{"links"}, func(at place, link bitlink) {
		d := &shortLink{
			address: parseShortLink(
				cmp.Or(link.Link, link.ID),
			),
			at:      at,
			to:      link.LongURL,
			status:  http.StatusMovedPermanently,
			details: details{title: link.Title, tags: link.Tags, expires: asRFC3339(link.Expiration)},
		}
		if link.CreatedAt != "" {
			c.noteStatistics()
		}
		if link.Archived {
			d.tags = append(d.tags, archivedTag)
		}
		if len(link.Deeplinks) > 0 {
			c.reportLoss(at, "%s is imported without its deep links; add a rule on os for each", d.address)
		}
		c.addShortLink(d, link.Custom...)
	})
}
