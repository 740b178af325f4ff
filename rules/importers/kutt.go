package importers

type kuttLink struct {
	Address, Target, Domain, Description string
	ExpireIn                             string `json:"expire_in"`
	CreatedAt                            string `json:"created_at"`
	Password, Banned                     bool
}

func readKutt(c *collection, src source) error {
	return eachItem(c, src, []string{"data"}, func(at place, link kuttLink) {
		d := &shortLink{
			address: address{link.Domain, link.Address}, at: at, to: link.Target,
			details:    details{title: link.Description, expires: asRFC3339(link.ExpireIn)},
			dropsQuery: true, // Kutt redirects to the target as it stands
		}
		if link.CreatedAt != "" {
			c.noteStatistics()
		}
		if link.Password {
			d.disable(passwordReason)
		}
		if link.Banned {
			d.disable("it was banned, and Kutt's page that says so is not carried over")
		}
		c.addShortLink(d)
	})
}
