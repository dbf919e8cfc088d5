package frontend

import (
	"context"
	"errors"
	"fmt"
)

// UsageError is a mistake in what the user typed or configured.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usage marks err as the user's to correct. It keeps nil and an interruption as they are.
func Usage(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return UsageError{err}
}

// Usagef is Usage with a format.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }
