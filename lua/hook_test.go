package lua_test

import (
	"context"
	"log/slog"
	"testing"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/lua"
	"agentrc/lua/caller"
	"agentrc/permissions"
	"agentrc/permissions/trust"
	"agentrc/tools"
	"agentrc/tools/files"
)

// The difference between the two is what a Lua hook adds to a call.
func BenchmarkJudge(b *testing.B) {
	for name, rc := range map[string]string{
		"no hook":  ``,
		"one hook": `on("before_tool_use", function(name, args) if args.path:find("secret") then return deny "no" end end)`,
	} {
		b.Run(name, func(b *testing.B) {
			dir, cfg := b.TempDir(), config.New()
			options := lua.Options{Dirs: paths.Dirs{Dir: dir, Workspace: dir, Home: "/h", ConfigDir: "/h/c", DataDir: "/h/d"}, Launcher: proc.NewLauncher(dir, nil)}
			runtime, err := lua.Load(b.Context(), []lua.Source{{File: trust.File{Path: "/rc.lua", Content: []byte(rc)}}}, options, cfg)
			if err != nil {
				b.Fatal(err)
			}
			defer runtime.Close()
			policy, err := permissions.NewPolicy(options.Dirs, cfg.Rules)
			if err != nil {
				b.Fatal(err)
			}
			plugins := func(a *agent.Agent) agent.Plugins {
				return agent.Plugins{Hooks: caller.BindHooks(a, cfg.Hooks), Tools: func(providers.ModelRef) []tools.Tool { return files.Tools() }}
			}
			a, err := agent.Open(agent.Params{
				Dirs: options.Dirs, Log: session.Unsaved(), Logger: slog.New(slog.DiscardHandler), Live: config.NewLive(cfg, providers.ModelRef{}),
				Config: &agent.Loaded{
					Config: cfg, Policy: policy, Launcher: options.Launcher, Plugins: plugins,
					Remote: func(context.Context) ([]tools.Tool, []error) { return nil, nil },
				},
			})
			if err != nil {
				b.Fatal(err)
			}
			defer a.Close()
			for b.Loop() {
				if evaluation := a.Gate().Evaluate(b.Context(), tools.Call{Name: "read_file", Args: `{"path":"main.go"}`}); evaluation.Verdict != permissions.Allow {
					b.Fatal(evaluation.Reason)
				}
			}
		})
	}
}
