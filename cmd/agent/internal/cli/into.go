package cli

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/zed"
	"agentrc/internal/statefile"
)

// Into adds the agent to an editor's settings.
func Into(h *host.Host, editor, executable string) error {
	if editor != "zed" {
		return frontend.Usagef(`use "agent into zed". `+
			"In any other editor that speaks the Agent Client Protocol, add the command: %s --acp", executable)
	}
	base := h.Options.Getenv("XDG_CONFIG_HOME")
	// On macOS Zed does not read the variable.
	if !filepath.IsAbs(base) || runtime.GOOS == "darwin" {
		base = filepath.Join(h.Dirs.Home, ".config")
	}
	path := filepath.Join(base, "zed", "settings.json")
	errSame := errors.New("nothing changes")
	err := statefile.Rewrite(path, func(old []byte) ([]byte, error) {
		changed, err := zed.WithAgent(old, executable)
		if err == nil && bytes.Equal(changed, old) {
			err = errSame
		}
		return changed, frontend.Usage(err)
	})
	switch {
	case errors.Is(err, errSame):
		h.User.Print(h.Dirs.Show(path) + " already names this agent.")
	case err != nil:
		return fmt.Errorf("%s was not changed: %w", h.Dirs.Show(path), err)
	default:
		h.User.Print("Added to " + h.Dirs.Show(path) + `. In Zed's agent panel, start a new thread with "agent".`)
	}
	return nil
}
