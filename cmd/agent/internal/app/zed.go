package app

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"agentrc/cmd/agent/internal/zed"
	"agentrc/internal/statefile"
)

// Into adds the agent to an editor's settings.
func (a *App) Into(editor, executable string) error {
	if editor != "zed" {
		return usagef(`use "agent into zed". In any other editor that speaks the Agent Client Protocol, add the command: %s --acp`, executable)
	}
	base := a.options.Getenv("XDG_CONFIG_HOME")
	// On macOS Zed does not read the variable.
	if !filepath.IsAbs(base) || runtime.GOOS == "darwin" {
		base = filepath.Join(a.Dirs.Home, ".config")
	}
	path := filepath.Join(base, "zed", "settings.json")
	errSame := errors.New("nothing changes")
	switch err := statefile.Rewrite(path, func(old []byte) ([]byte, error) {
		changed, err := zed.WithAgent(old, executable)
		if err == nil && bytes.Equal(changed, old) {
			err = errSame
		}
		return changed, Usage(err)
	}); {
	case errors.Is(err, errSame):
		a.ui.Print(a.Dirs.Show(path) + " already names this agent.")
	case err != nil:
		return fmt.Errorf("%s was not changed: %w", a.Dirs.Show(path), err)
	default:
		a.ui.Print("Added to " + a.Dirs.Show(path) + `. In Zed's agent panel, start a new thread with "agent".`)
	}
	return nil
}
