package app

import (
	"context"
)

// MCP carries out "agent mcp ARGS" and "/mcp ARGS". It loads the configuration itself.
func (a *App) MCP(ctx context.Context, _ []string) error {
	if err := a.Load(ctx); err != nil {
		return err
	}
	for _, server := range a.Config.Servers {
		a.ui.Print(server.Name)
	}
	return nil
}
