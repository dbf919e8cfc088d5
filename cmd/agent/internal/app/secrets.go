package app

import "agentrc/internal/mask"

// Secrets masks what is known to be secret so far. It works from Locate on, and during a reload.
func (a *App) Secrets() *mask.Masker {
	if current := a.Agent(); current != nil {
		return &current.Env().Launcher.Secrets
	}
	return &a.launcher.Secrets
}
