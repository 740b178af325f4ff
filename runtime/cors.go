package runtime

import (
	"net/http"
	"slices"
)

// answerPreflight lets a script on one of the allowed sites read the answer. It
// reports whether the request was a preflight, which it has then answered.
func (s *Server) answerPreflight(x *exchange) (answered bool) {
	allowed := s.host.CORSOrigins
	if len(allowed) == 0 {
		return false
	}
	origin := "*"
	if !slices.Contains(allowed, origin) {
		origin = x.headers.peek("Origin")
		x.response.set("Vary", "Origin")
		if !slices.Contains(allowed, origin) {
			return false
		}
	}
	x.response.set("Access-Control-Allow-Origin", origin)
	method := x.headers.peek("Access-Control-Request-Method")
	if x.method != http.MethodOptions || method == "" {
		return false
	}
	x.response.status = http.StatusNoContent
	x.response.set("Access-Control-Allow-Methods", method)
	if names := x.headers.peek("Access-Control-Request-Headers"); names != "" {
		x.response.set("Access-Control-Allow-Headers", names)
	}
	x.response.set("Access-Control-Max-Age", "3600")
	return true
}
