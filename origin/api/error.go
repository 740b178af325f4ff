package api

import (
	"errors"
	"fmt"
	"strings"
)

// Error is the body of every refusal.
type Error struct {
	Status   int       `json:"-"`
	Message  string    `json:"error"`
	Problems []Problem `json:"problems,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Problem is a fault in one field of one link.
type Problem struct {
	// Index is the link's place in a request that creates many, from 0.
	Index   *int   `json:"index,omitempty"`
	Link    ID     `json:"link"`
	Field   string `json:"field"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	var parts []string
	if p.Index != nil {
		parts = append(parts, fmt.Sprintf("links[%d]", *p.Index))
	}
	if p.Link.Slug != "" {
		parts = append(parts, p.Link.String())
	}
	if p.Field != "" {
		parts = append(parts, p.Field)
	}
	return strings.Join(append(parts, p.Message), ": ")
}

// The ways in which an operation is refused. Each is also its status in HTTP.
const (
	BadRequest         = 400
	Forbidden          = 403
	NotFound           = 404
	Conflict           = 409
	Gone               = 410
	PreconditionFailed = 412 // the link is not the version that the caller expects
	Invalid            = 422
	TooOften           = 429
	Unavailable        = 503
)

// Refusal returns an Error with a message.
func Refusal(status int, format string, args ...any) *Error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// Unreadable returns the refusal of a body that failed to be read or decoded.
func Unreadable(err error) *Error {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused
	}
	return Refusal(BadRequest, "the body is not the JSON expected: %v", err)
}
