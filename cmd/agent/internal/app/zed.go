package app

import "errors"

// Into adds the agent to an editor's settings.
func (a *App) Into(_, _ string) error { return errors.New("agent into is not ready") }
