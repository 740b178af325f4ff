// Package bench benchmarks Turnout beside nginx, HAProxy and Caddy, all doing
// the same work. docs/performance.md has the method and the results.
//
//	go test ./internal/e2e/bench -run '^$' -bench 'Visitors|Comparison' -timeout 40m -update
//
// takes a quarter of an hour, and rewrites that page's tables and chart. -rounds N and -contenders REGEXP
// shorten it, and -other BINARY adds another build of Turnout, to judge a change. -nginx and
// -nginx-http3 name the builds of nginx for handshakes; without them Turnout stands alone. The other
// servers' configurations are in testdata.
package bench
