// Package soak loads an origin and two POPs for ten minutes, with constant edits, reverts and
// restores, and with slow and oversized requests. Redis, PostgreSQL, the origin and the broker
// are each killed and frozen three times. It fails if:
//
//   - an answer is older than the revision that its POP had reported;
//   - a cached link that has not changed gives a wrong answer, or any link a 503 while the origin is up;
//   - the clients, the POPs' counters and ClickHouse disagree on the number of clicks;
//   - a POP's memory or goroutines are 15% higher in the last third than in the second.
package soak
