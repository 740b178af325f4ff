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
	Link    ID     `json:"link"`
	Field   string `json:"field"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Link == (ID{}) {
		return p.Message
	}
	return strings.TrimPrefix(p.Link.String()+": "+strings.TrimPrefix(p.Field+": ", ": ")+p.Message, ": ")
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
