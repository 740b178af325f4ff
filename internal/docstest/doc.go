// Package docstest runs the link files and commands in the README and the docs.
package docstest
