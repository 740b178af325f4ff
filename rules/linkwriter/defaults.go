package linkwriter

import (
	"cmp"
	"net/http"

	"github.com/turnout-edge/turnout/rules"
)

// hoist returns the settings that most links share, or nil, and gives each link
// a Spec that says only how it differs from them.
func hoist(links []Link) *rules.Spec {
	var defaults rules.Spec
	statuses, dropping := map[int]int{}, 0
	most := func(count int) bool { return count > 1 && 2*count > len(links) }
	for _, link := range links {
		statuses[link.Spec.Status]++
		if most(statuses[link.Spec.Status]) && link.Spec.Status != http.StatusFound {
			defaults.Status = link.Spec.Status
		}
		if dropsQuery(link.Spec) {
			dropping++
		}
	}
	if most(dropping) {
		defaults.ForwardQuery = &rules.ForwardQuery{}
	}
	for i := range links {
		spec := *links[i].Spec
		spec.Status = cmp.Or(spec.Status, http.StatusFound)
		if spec.Status == cmp.Or(defaults.Status, http.StatusFound) {
			spec.Status = 0
		}
		if most(dropping) && dropsQuery(&spec) {
			spec.ForwardQuery = nil
		} else if most(dropping) && spec.ForwardQuery == nil {
			spec.ForwardQuery = &rules.ForwardQuery{All: true}
		}
		links[i].Spec = &spec
	}
	if defaults.Status == 0 && defaults.ForwardQuery == nil {
		return nil
	}
	return &defaults
}

func dropsQuery(spec *rules.Spec) bool {
	return spec.ForwardQuery != nil && !spec.ForwardQuery.All && len(spec.ForwardQuery.Names) == 0
}
