package app

import (
	"fmt"

	"agentrc/permissions"
)

// checkMode refuses auto where commands would run with no sandbox unless that was asked for.
func (a *App) checkMode(mode permissions.Mode) error {
	if mode != permissions.ModeAuto || a.options.NoSandbox {
		return nil
	}
	if err := a.sandbox.Check(); err != nil {
		return usagef("auto mode needs the sandbox: %w", err)
	}
	return nil
}

func (a *App) describeSandbox() string {
	if a.options.NoSandbox {
		return "none, by --no-sandbox"
	}
	if err := a.sandbox.Check(); err != nil {
		return fmt.Sprintf("none: %v", err)
	}
	return a.sandbox.Name()
}
