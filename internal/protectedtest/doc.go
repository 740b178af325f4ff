// Package protectedtest tests protected links from the outside: real processes,
// with and without the gate, and what guessing does to other redirects.
package protectedtest
