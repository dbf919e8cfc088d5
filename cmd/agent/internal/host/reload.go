package host

import (
	"context"

	"agentrc/agent"
	"agentrc/agent/hook"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/frontend"
)

// ReloadError is why the old configuration stays.
type ReloadError struct{ Cause error }

func (e ReloadError) Error() string { return "the old configuration stays: " + e.Cause.Error() }

func (e ReloadError) Unwrap() error { return e.Cause }

const sandboxNote = "The configuration has changed, so the sandbox starts afresh: " +
	"servers that were started in the old one cannot be reached."

// Reload loads the configuration anew, beside the old one, which stays if that fails. With onlyServer
// set, only the MCP server of that name is started afresh. No turn may be running.
func (h *Host) Reload(ctx context.Context, onlyServer string) error {
	previous, current := h.Config(), h.Session()
	next, err := h.load(ctx, h.launcher.Fork())
	if err != nil {
		return frontend.Usage(ReloadError{err})
	}
	model, err := checkReload(current.Agent, previous, next)
	if err != nil {
		next.close()
		if next.Sandbox != previous.Sandbox {
			next.Sandbox.Close()
		}
		return frontend.Usage(ReloadError{err})
	}

	current.observe(ctx, hook.SessionEnd, "reload")
	if onlyServer != "" {
		next.MCP.Adopt(previous.MCP, onlyServer)
	}
	h.live.Reload(previous.Config, next.Config)
	h.live.SetModel(model)
	h.config.Store(next)
	current.Agent.SetConfig(&next.Loaded)
	h.updateHostPolicy()
	previous.close()
	h.User.Prompt().ClearStatuses()
	next.MCP.Start()

	recorder := current.Agent.Recorder()
	if h.useSandbox(next.Sandbox) && recorder.Conversation().Replies > 0 {
		err = recorder.AddNote(sandboxNote)
	}
	current.observe(ctx, hook.SessionStart, "reload")
	return err
}

// checkReload returns the model with which the session goes on, or why it cannot.
func checkReload(a *agent.Agent, previous, next *Config) (providers.ModelRef, error) {
	if next.Mode != previous.Mode {
		if err := next.CheckMode(next.Mode); err != nil {
			return providers.ModelRef{}, err
		}
	}
	if err := a.Gate().Policy.Grants.Reread(); err != nil {
		return providers.ModelRef{}, err
	}
	// A model that was picked with /model stays, unless the configuration now names another.
	model := next.ModelRef(next.ProviderRegistry)
	if model == previous.ModelRef(previous.ProviderRegistry) {
		model = a.Live().Model()
	}
	return next.ProviderRegistry.Settle(model)
}
