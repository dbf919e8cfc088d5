package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/internal/intercept"
	"agentrc/lua/vm"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/lsp"
)

// restrict leaves the model no way to run a program, and says what that removed.
func (l loader) restrict() {
	cfg := l.cfg.Config
	removed := []string{tools.CommandTool, tools.SpawnTool}
	denied := append(slices.Clone(removed), lsp.ToolPattern)
	if l.checksEdits() {
		removed = append(removed, "the language servers")
	}
	for _, name := range denied {
		cfg.ToolRules.Deny = append(cfg.ToolRules.Deny, permissions.Rule{Pattern: name, Source: "--restricted"})
	}
	for _, server := range cfg.Servers {
		removed = append(removed, "the MCP server "+server.Name)
	}
	if cfg.Verify != nil {
		removed = append(removed, "verify")
	}
	if len(cfg.Tools)+len(cfg.Wrappers) > 0 {
		removed = append(removed, "commands within Lua tools")
	}
	cfg.Servers, cfg.Verify, cfg.Rules.AskNetwork = nil, nil, true
	for i, tool := range cfg.Tools {
		cfg.Tools[i] = commandless{tool}
	}
	for i, wrapper := range cfg.Wrappers {
		cfg.Wrappers[i] = wrapper.Within(withoutCommands)
	}
	l.User.Notifyf("Restricted: removed %s. Each web request asks.", strings.Join(removed, ", "))
}

// commandless is a Lua tool that cannot start a program.
type commandless struct{ tools.Tool }

func (t commandless) Prepare(env *tools.Env, args json.RawMessage) (tools.Action, error) {
	action, err := t.Tool.Prepare(env, args)
	run := action.Run
	action.Run = func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
		return run(withoutCommands(ctx), execCtx)
	}
	return action, err
}

func withoutCommands(ctx context.Context) context.Context {
	return vm.WithScope(ctx, func(scope *vm.Scope) {
		scope.Command = func(string) (string, error) { return "", errors.New("a tool runs no program under --restricted") }
	})
}

// DescribeSandbox names the sandbox, or says why there is none.
func (h *Host) DescribeSandbox() string {
	if h.Options.NoSandbox {
		return "none, by --no-sandbox"
	}
	if err := h.Config().Sandbox.Check(); err != nil {
		return fmt.Sprintf("none: %v", err)
	}
	if err := intercept.Check(); err != nil {
		return h.Config().Sandbox.Name() + "; undo relies on a copy of the workspace, since " + err.Error()
	}
	return h.Config().Sandbox.Name()
}
