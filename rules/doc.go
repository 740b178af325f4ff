// Package rules is Turnout's evaluator: it compiles links, matches a request to
// one, runs its rules and builds the Location. The server, the test runner and
// the origin all decide through it. It does no I/O.
//
// Most programs start from package linkfile, which loads link files.
package rules
