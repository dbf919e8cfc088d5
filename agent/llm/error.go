package llm

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// ErrorKind says what went wrong with a request, and so what may help.
type ErrorKind string

// The kinds of failure. Only ErrTransient is retried as it is.
const (
	ErrTransient   ErrorKind = "transient"   // a rate limit, an overload, a stalled or broken stream
	ErrAuth        ErrorKind = "auth"        // the key is missing or refused
	ErrModel       ErrorKind = "model"       // no such model, or no such path
	ErrQuota       ErrorKind = "quota"       // the credit or the allowance is used up
	ErrUnreachable ErrorKind = "unreachable" // no API answers at the address
	ErrOverflow    ErrorKind = "overflow"    // the conversation does not fit
	ErrImage       ErrorKind = "image"       // an image was refused
	ErrReasoning   ErrorKind = "reasoning"   // reasoning that was sent back was refused
	ErrRefused     ErrorKind = "refused"     // the service's policy forbids the content
	ErrOversize    ErrorKind = "oversize"    // the answer is past a limit of ours
	ErrRequest     ErrorKind = "request"     // the request was refused for another reason
)

// Error is a failed request. Its fields never hold the key.
type Error struct {
	Kind     ErrorKind
	Provider string
	// Status is the HTTP status, or zero if the failure had none.
	Status int
	// Message is one line, in the service's words where it gave any.
	Message string
	// Hint says what to do.
	Hint string
	// RetryAfter is how long the service asked us to wait.
	RetryAfter time.Duration
	// NoRetry is set if the service said that another try is useless.
	NoRetry bool
	// PerMinute marks an overflow of the account's tokens per minute, and not of the model's window.
	PerMinute bool
}

func (e *Error) Error() string {
	text := e.Provider + ": " + e.Message
	if e.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Hint != "" {
		text += "; " + e.Hint
	}
	return text
}

// MayBlameForm reports whether the form of the messages may be at fault. A
// local server whose chat template trips over them answers with status 500.
func (e *Error) MayBlameForm() bool {
	return e.Kind == ErrRequest || e.Kind == ErrTransient && e.Status == http.StatusInternalServerError
}

// Refusal describes a reply that ended with StopRefusal.
func (r Response) Refusal() error {
	const refused = "the provider refused to answer"
	if r.Reason == "" || r.Reason == string(StopRefusal) {
		return errors.New(refused)
	}
	return errors.New(refused + ": " + r.Reason)
}

// KindOf returns the kind of a failed request, or "" for any other error.
func KindOf(err error) ErrorKind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return ""
}
