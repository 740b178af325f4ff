package importers

// writePaused writes a disabled link for each line that takes no visitors, so that it can be switched on.
// A disabled link still hides those that it beats, so it is left out where another line has its paths.
func (r *routing) writePaused() {
	for _, l := range r.lines {
		if !l.isPaused() || l.refusal != nil {
			continue
		}
		for _, rt := range l.routes {
			if !r.exhausted() {
				r.writeIfFree(rt)
			}
		}
		switch reason := l.details.reason; {
		case reason != "" && l.reached:
			r.reportLoss(l.at, "%q is imported disabled: %s", l.source, reason)
		case reason != "":
			r.reportLoss(l.at, "%q is left out, and another line now answers it: %s", l.source, reason)
		case !l.reached:
			r.note("rows that are switched off are left out where another row answers their paths")
		}
		l.listed = true
	}
}

func (r *routing) writeIfFree(rt *route) {
	steps := []step{{rt, rt.to}}
	if rt.area == nil {
		path := rt.shape[0].text
		if r.exactSlug(rt.domain, path) == nil && len(r.sourceSteps(rt.domain, path)) == 0 {
			r.writeSlug(probe{rt.domain, path, rt}, steps)
		}
		return
	}
	// A host's pattern shuts out all links for any host.
	if rt.domain != "" && r.hasAnyHost || r.regionByKey[address{rt.domain, rt.shape.key()}] != nil {
		return
	}
	for _, other := range r.patterns.near(rt.domain, rt.area.paths) {
		r.work += overlapWork
		if other.area.overlaps(rt.area) {
			return
		}
	}
	if r.addRegion(rt.domain, rt.area, rt) == nil {
		spec := specOf(steps)
		spec.Pattern = true
		r.write(address{rt.domain, rt.area.pattern.Text}, spec, steps, rt)
	}
}
