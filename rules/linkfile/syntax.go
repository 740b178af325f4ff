package linkfile

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"
)

// explainSyntax places a YAML syntax error, and adds the usual cure.
func explainSyntax(src *source, err error) (span, string) {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return newSpan(1, 1, 0), err.Error()
	}
	at, hint := syntax.Mark, "; check the indentation, and put values with special characters in quotes"
	switch line := string(src.line(at.Line)); {
	case strings.Contains(syntax.ContextMsg, "quoted scalar") && strings.HasPrefix(syntax.Message, "found unexpected"):
		at, hint = syntax.ContextMark, "; this quote is never closed"
	case strings.Contains(line[:len(line)-len(strings.TrimLeft(line, " \t"))], "\t"):
		hint = "; indent with spaces, not tabs"
	case strings.Contains(string(src.data), ":\u00a0"):
		hint = "; a colon in this file has a no-break space after it, which needs to be a plain space"
	case strings.HasPrefix(line, "```"):
		hint = "; remove the Markdown fence"
	case strings.Contains(syntax.ContextMsg, "flow"):
		hint = "; close each { and [, and inside them put a value that has ? , { } [ or ] in quotes"
	case strings.Contains(syntax.Message, "unknown anchor"):
		hint = "; define it with & further up in this document or, if the * is text, put the value in quotes"
	case strings.Contains(syntax.Message, "escape"):
		hint = "; to keep backslashes, use single quotes"
	}
	return newSpan(at.Line, at.Column, 1), "not valid YAML: " + syntax.Message + hint
}
