// Package acp is the front end for editors, which speak the Agent Client Protocol.
package acp

import (
	"context"
	"errors"
	"io"

	"agentrc/cmd/agent/internal/app"
)

// Serve answers an editor until it closes in, or ctx ends.
func Serve(_ context.Context, _ app.Options, _ string, _ io.Reader, _, _ io.Writer) error {
	return errors.New("--acp is not ready")
}
